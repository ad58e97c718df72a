/** What VS Code 1.100 always has and the stand-in lacks, by the path of its owner. */
export const LACKING = {
  '': `
    BranchCoverage Breakpoint CallHierarchyIncomingCall CallHierarchyItem
    CallHierarchyOutgoingCall CodeAction CodeActionKind CodeLens Color ColorInformation
    ColorPresentation CompletionItem CompletionList CustomExecution DataTransfer DataTransferItem
    DebugAdapterExecutable DebugAdapterInlineImplementation DebugAdapterNamedPipeServer
    DebugAdapterServer DebugStackFrame DebugThread DeclarationCoverage Diagnostic
    DiagnosticRelatedInformation DocumentDropEdit DocumentDropOrPasteEditKind DocumentHighlight
    DocumentLink DocumentPasteEdit DocumentSymbol EvaluatableExpression FileCoverage
    FileDecoration FoldingRange FunctionBreakpoint Hover InlayHint InlayHintLabelPart
    InlineCompletionItem InlineCompletionList InlineValueEvaluatableExpression InlineValueText
    InlineValueVariableLookup LinkedEditingRanges NotebookCellData NotebookCellOutput
    NotebookCellOutputItem NotebookCellStatusBarItem NotebookData NotebookEdit NotebookRange
    ParameterInformation ProcessExecution QuickInputButtons RelativePattern SelectionRange
    SemanticTokens SemanticTokensBuilder SemanticTokensEdit SemanticTokensEdits
    SemanticTokensLegend ShellExecution SignatureHelp SignatureInformation SnippetString
    SnippetTextEdit SourceBreakpoint StatementCoverage SymbolInformation TabInputCustom
    TabInputNotebook TabInputNotebookDiff TabInputTerminal TabInputTextDiff TabInputWebview Task
    TaskGroup TerminalLink TerminalProfile TestCoverageCount TestMessage TestMessageStackFrame
    TestRunRequest TestTag ThemeColor TreeItem TypeHierarchyItem comments debug languages
    notebooks scm tasks tests version`,
  env: `
    appRoot isNewAppInstall logLevel machineId onDidChangeLogLevel onDidChangeShell
    onDidChangeTelemetryEnabled openExternal sessionId shell uiKind`,
  window: `
    createInputBox createQuickPick createStatusBarItem createTerminal
    createTextEditorDecorationType createTreeView createWebviewPanel
    onDidChangeActiveNotebookEditor onDidChangeActiveTerminal
    onDidChangeNotebookEditorSelection onDidChangeNotebookEditorVisibleRanges
    onDidChangeTerminalShellIntegration onDidChangeTerminalState onDidChangeTextEditorOptions
    onDidChangeTextEditorViewColumn
    onDidChangeTextEditorVisibleRanges onDidChangeVisibleNotebookEditors
    onDidChangeVisibleTextEditors onDidCloseTerminal
    onDidEndTerminalShellExecution onDidOpenTerminal onDidStartTerminalShellExecution
    registerCustomEditorProvider registerFileDecorationProvider registerTerminalLinkProvider
    registerTerminalProfileProvider registerTreeDataProvider registerUriHandler
    registerWebviewPanelSerializer setStatusBarMessage
    showNotebookDocument showOpenDialog showSaveDialog showWorkspaceFolderPick state terminals
    visibleNotebookEditors visibleTextEditors withScmProgress`,
  workspace: `
    createFileSystemWatcher encode findFiles onDidChangeNotebookDocument onDidChangeTextDocument
    onDidChangeWorkspaceFolders onDidCloseNotebookDocument onDidCloseTextDocument onDidCreateFiles
    onDidDeleteFiles onDidGrantWorkspaceTrust onDidOpenNotebookDocument onDidOpenTextDocument
    onDidRenameFiles onDidSaveNotebookDocument onDidSaveTextDocument onWillCreateFiles
    onWillDeleteFiles onWillRenameFiles onWillSaveNotebookDocument onWillSaveTextDocument
    openNotebookDocument registerNotebookSerializer registerTaskProvider save saveAll saveAs
    updateWorkspaceFolders`,
  extensions: `
    onDidChange`,
  authentication: `
    registerAuthenticationProvider`,
  'workspace.fs': `
    isWritableFileSystem`,
  'Position.prototype': `
    isAfter isAfterOrEqual isBeforeOrEqual translate with`,
  'Range.prototype': `
    contains intersection isEqual union with`,
};

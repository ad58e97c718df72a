/** What VS Code 1.100 always has and the stand-in lacks, by the path of its owner. */
export const LACKING = {
  '': `
    BranchCoverage Breakpoint CallHierarchyIncomingCall CallHierarchyItem
    CallHierarchyOutgoingCall ChatResultFeedbackKind CodeAction CodeActionKind
    CodeActionTriggerKind CodeLens Color ColorInformation ColorPresentation ColorThemeKind
    CommentMode CommentThreadCollapsibleState CommentThreadState CompletionItem CompletionItemKind
    CompletionItemTag CompletionList CompletionTriggerKind CustomExecution DataTransfer
    DataTransferItem DebugAdapterExecutable DebugAdapterInlineImplementation
    DebugAdapterNamedPipeServer DebugAdapterServer DebugConfigurationProviderTriggerKind
    DebugConsoleMode DebugStackFrame DebugThread DeclarationCoverage DecorationRangeBehavior
    Diagnostic DiagnosticRelatedInformation DiagnosticSeverity DiagnosticTag DocumentDropEdit
    DocumentDropOrPasteEditKind DocumentHighlight DocumentHighlightKind DocumentLink
    DocumentPasteEdit DocumentPasteTriggerKind DocumentSymbol
    EnvironmentVariableMutatorType EvaluatableExpression ExtensionKind FileChangeType FileCoverage
    FileDecoration FilePermission FoldingRange FoldingRangeKind FunctionBreakpoint Hover
    IndentAction InlayHint InlayHintKind InlayHintLabelPart InlineCompletionItem
    InlineCompletionList InlineCompletionTriggerKind InlineValueEvaluatableExpression
    InlineValueText InlineValueVariableLookup InputBoxValidationSeverity LanguageStatusSeverity
    LinkedEditingRanges NotebookCellData NotebookCellKind NotebookCellOutput
    NotebookCellOutputItem NotebookCellStatusBarAlignment NotebookCellStatusBarItem
    NotebookControllerAffinity NotebookData NotebookEdit NotebookEditorRevealType NotebookRange
    OverviewRulerLane ParameterInformation ProcessExecution QuickInputButtons RelativePattern
    SelectionRange SemanticTokens SemanticTokensBuilder SemanticTokensEdit SemanticTokensEdits
    SemanticTokensLegend ShellExecution ShellQuoting SignatureHelp SignatureHelpTriggerKind
    SignatureInformation SnippetString SnippetTextEdit SourceBreakpoint StatementCoverage
    StatusBarAlignment SymbolInformation SymbolKind SymbolTag SyntaxTokenType TabInputCustom
    TabInputNotebook TabInputNotebookDiff TabInputTerminal TabInputTextDiff TabInputWebview Task
    TaskGroup TaskPanelKind TaskRevealKind TaskScope TerminalExitReason TerminalLink
    TerminalLocation TerminalProfile TerminalShellExecutionCommandLineConfidence TestCoverageCount
    TestMessage TestMessageStackFrame TestRunProfileKind TestRunRequest TestTag
    TextDocumentChangeReason TextDocumentSaveReason TextEditorCursorStyle
    TextEditorLineNumbersStyle TextEditorRevealType TextEditorSelectionChangeKind ThemeColor
    TreeItem TreeItemCheckboxState TreeItemCollapsibleState TypeHierarchyItem UIKind comments
    debug languages notebooks scm tasks tests version`,
  env: `
    appRoot isNewAppInstall logLevel machineId onDidChangeLogLevel onDidChangeShell
    onDidChangeTelemetryEnabled openExternal sessionId shell uiKind`,
  window: `
    activeColorTheme createInputBox createQuickPick createStatusBarItem createTerminal
    createTextEditorDecorationType createTreeView createWebviewPanel onDidChangeActiveColorTheme
    onDidChangeActiveNotebookEditor onDidChangeActiveTerminal onDidChangeActiveTextEditor
    onDidChangeNotebookEditorSelection onDidChangeNotebookEditorVisibleRanges
    onDidChangeTerminalShellIntegration onDidChangeTerminalState onDidChangeTextEditorOptions
    onDidChangeTextEditorSelection onDidChangeTextEditorViewColumn
    onDidChangeTextEditorVisibleRanges onDidChangeVisibleNotebookEditors
    onDidChangeVisibleTextEditors onDidChangeWindowState onDidCloseTerminal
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

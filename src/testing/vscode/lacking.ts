/** What VS Code 1.95 always has and the stand-in lacks, by the path of its owner. */
export const LACKING = {
  '': `
    BranchCoverage Breakpoint CallHierarchyIncomingCall CallHierarchyItem
    CallHierarchyOutgoingCall ChatResultFeedbackKind CodeAction CodeActionKind
    CodeActionTriggerKind CodeLens Color ColorInformation ColorPresentation ColorThemeKind
    CommentMode CommentThreadCollapsibleState CommentThreadState CompletionItem
    CompletionItemKind CompletionItemTag CompletionList CompletionTriggerKind
    ConfigurationTarget CustomExecution DataTransfer DataTransferItem DebugAdapterExecutable
    DebugAdapterInlineImplementation DebugAdapterNamedPipeServer DebugAdapterServer
    DebugConfigurationProviderTriggerKind DebugConsoleMode DebugStackFrame DebugThread
    DeclarationCoverage DecorationRangeBehavior Diagnostic DiagnosticRelatedInformation
    DiagnosticSeverity DiagnosticTag DocumentDropEdit DocumentHighlight DocumentHighlightKind
    DocumentLink DocumentSymbol EndOfLine EnvironmentVariableMutatorType EvaluatableExpression
    ExtensionKind FileChangeType FileCoverage FileDecoration FilePermission FoldingRange
    FoldingRangeKind FunctionBreakpoint Hover IndentAction InlayHint InlayHintKind
    InlayHintLabelPart InlineCompletionItem InlineCompletionList InlineCompletionTriggerKind
    InlineValueEvaluatableExpression InlineValueText InlineValueVariableLookup
    InputBoxValidationSeverity LanguageStatusSeverity LinkedEditingRanges LogLevel
    NotebookCellData NotebookCellKind NotebookCellOutput NotebookCellOutputItem
    NotebookCellStatusBarAlignment NotebookCellStatusBarItem NotebookControllerAffinity
    NotebookData NotebookEdit NotebookEditorRevealType NotebookRange OverviewRulerLane
    ParameterInformation ProcessExecution ProgressLocation QuickInputButtons QuickPickItemKind
    RelativePattern Selection SelectionRange SemanticTokens SemanticTokensBuilder
    SemanticTokensEdit SemanticTokensEdits SemanticTokensLegend ShellExecution ShellQuoting
    SignatureHelp SignatureHelpTriggerKind SignatureInformation SnippetString SnippetTextEdit
    SourceBreakpoint StatementCoverage StatusBarAlignment SymbolInformation SymbolKind SymbolTag
    SyntaxTokenType TabInputCustom TabInputNotebook TabInputNotebookDiff TabInputTerminal
    TabInputText TabInputTextDiff TabInputWebview Task TaskGroup TaskPanelKind TaskRevealKind
    TaskScope TelemetryTrustedValue TerminalExitReason TerminalLink TerminalLocation
    TerminalProfile TerminalShellExecutionCommandLineConfidence TestCoverageCount TestMessage
    TestMessageStackFrame TestRunProfileKind TestRunRequest TestTag TextDocumentChangeReason
    TextDocumentSaveReason TextEdit TextEditorCursorStyle TextEditorLineNumbersStyle
    TextEditorRevealType TextEditorSelectionChangeKind ThemeColor TreeItem TreeItemCheckboxState
    TreeItemCollapsibleState TypeHierarchyItem UIKind ViewColumn WorkspaceEdit comments debug
    extensions l10n languages notebooks scm tasks tests version`,
  env: `
    appHost appName appRoot clipboard createTelemetryLogger isNewAppInstall isTelemetryEnabled
    language logLevel machineId onDidChangeLogLevel onDidChangeShell onDidChangeTelemetryEnabled
    openExternal sessionId shell uiKind uriScheme`,
  commands: `
    registerTextEditorCommand`,
  window: `
    activeColorTheme createInputBox createOutputChannel createQuickPick createStatusBarItem
    createTerminal createTextEditorDecorationType createTreeView createWebviewPanel
    onDidChangeActiveColorTheme onDidChangeActiveNotebookEditor onDidChangeActiveTerminal
    onDidChangeActiveTextEditor onDidChangeNotebookEditorSelection
    onDidChangeNotebookEditorVisibleRanges onDidChangeTerminalShellIntegration
    onDidChangeTerminalState onDidChangeTextEditorOptions onDidChangeTextEditorSelection
    onDidChangeTextEditorViewColumn onDidChangeTextEditorVisibleRanges
    onDidChangeVisibleNotebookEditors onDidChangeVisibleTextEditors onDidChangeWindowState
    onDidCloseTerminal onDidEndTerminalShellExecution onDidOpenTerminal
    onDidStartTerminalShellExecution registerCustomEditorProvider registerFileDecorationProvider
    registerTerminalLinkProvider registerTerminalProfileProvider registerTreeDataProvider
    registerUriHandler registerWebviewPanelSerializer registerWebviewViewProvider
    setStatusBarMessage showInputBox showNotebookDocument showOpenDialog showQuickPick
    showSaveDialog showTextDocument showWorkspaceFolderPick state tabGroups terminals
    visibleNotebookEditors visibleTextEditors withProgress withScmProgress`,
  workspace: `
    applyEdit asRelativePath createFileSystemWatcher findFiles getWorkspaceFolder isTrusted
    onDidChangeConfiguration onDidChangeNotebookDocument onDidChangeTextDocument
    onDidChangeWorkspaceFolders onDidCloseNotebookDocument onDidCloseTextDocument
    onDidCreateFiles onDidDeleteFiles onDidGrantWorkspaceTrust onDidOpenNotebookDocument
    onDidOpenTextDocument onDidRenameFiles onDidSaveNotebookDocument onDidSaveTextDocument
    onWillCreateFiles onWillDeleteFiles onWillRenameFiles onWillSaveNotebookDocument
    onWillSaveTextDocument openNotebookDocument registerNotebookSerializer registerTaskProvider
    registerTextDocumentContentProvider save saveAll saveAs updateWorkspaceFolders`,
  authentication: `
    registerAuthenticationProvider`,
  lm: `
    onDidChangeChatModels`,
  'workspace.fs': `
    copy createDirectory delete isWritableFileSystem rename`,
  'Position.prototype': `
    compareTo isAfter isAfterOrEqual isBeforeOrEqual translate with`,
  'Range.prototype': `
    contains intersection isEqual union with`,
  'MarkdownString.prototype': `
    appendCodeblock appendText`,
};

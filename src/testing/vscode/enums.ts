// The enums of the API that the stand-in itself never uses. Modules often read them as they load.

export enum ChatResultFeedbackKind {
  Unhelpful,
  Helpful,
}

export enum CodeActionTriggerKind {
  Invoke = 1,
  Automatic,
}

export enum ColorThemeKind {
  Light = 1,
  Dark,
  HighContrast,
  HighContrastLight,
}

export enum CommentMode {
  Editing,
  Preview,
}

export enum CommentThreadCollapsibleState {
  Collapsed,
  Expanded,
}

export enum CommentThreadState {
  Unresolved,
  Resolved,
}

export enum CompletionItemKind {
  Text,
  Method,
  Function,
  Constructor,
  Field,
  Variable,
  Class,
  Interface,
  Module,
  Property,
  Unit,
  Value,
  Enum,
  Keyword,
  Snippet,
  Color,
  Reference = 17,
  File = 16,
  Folder = 18,
  EnumMember,
  Constant,
  Struct,
  Event,
  Operator,
  TypeParameter,
  User,
  Issue,
}

export enum CompletionItemTag {
  Deprecated = 1,
}

export enum CompletionTriggerKind {
  Invoke,
  TriggerCharacter,
  TriggerForIncompleteCompletions,
}

export enum DebugConfigurationProviderTriggerKind {
  Initial = 1,
  Dynamic,
}

export enum DebugConsoleMode {
  Separate,
  MergeWithParent,
}

export enum DecorationRangeBehavior {
  OpenOpen,
  ClosedClosed,
  OpenClosed,
  ClosedOpen,
}

export enum DiagnosticSeverity {
  Error,
  Warning,
  Information,
  Hint,
}

export enum DiagnosticTag {
  Unnecessary = 1,
  Deprecated,
}

export enum DocumentHighlightKind {
  Text,
  Read,
  Write,
}

export enum DocumentPasteTriggerKind {
  Automatic,
  PasteAs,
}

export enum EnvironmentVariableMutatorType {
  Replace = 1,
  Append,
  Prepend,
}

export enum ExtensionKind {
  UI = 1,
  Workspace,
}

export enum FileChangeType {
  Changed = 1,
  Created,
  Deleted,
}

export enum FilePermission {
  Readonly = 1,
}

export enum FoldingRangeKind {
  Comment = 1,
  Imports,
  Region,
}

export enum IndentAction {
  None,
  Indent,
  IndentOutdent,
  Outdent,
}

export enum InlayHintKind {
  Type = 1,
  Parameter,
}

export enum InlineCompletionTriggerKind {
  Invoke,
  Automatic,
}

export enum InputBoxValidationSeverity {
  Info = 1,
  Warning,
  Error,
}

export enum LanguageStatusSeverity {
  Information,
  Warning,
  Error,
}

export enum NotebookCellKind {
  Markup = 1,
  Code,
}

export enum NotebookCellStatusBarAlignment {
  Left = 1,
  Right,
}

export enum NotebookControllerAffinity {
  Default = 1,
  Preferred,
}

export enum NotebookEditorRevealType {
  Default,
  InCenter,
  InCenterIfOutsideViewport,
  AtTop,
}

export enum OverviewRulerLane {
  Left = 1,
  Center,
  Right = 4,
  Full = 7,
}

export enum ShellQuoting {
  Escape = 1,
  Strong,
  Weak,
}

export enum SignatureHelpTriggerKind {
  Invoke = 1,
  TriggerCharacter,
  ContentChange,
}

export enum StatusBarAlignment {
  Left = 1,
  Right,
}

export enum SymbolKind {
  File,
  Module,
  Namespace,
  Package,
  Class,
  Method,
  Property,
  Field,
  Constructor,
  Enum,
  Interface,
  Function,
  Variable,
  Constant,
  String,
  Number,
  Boolean,
  Array,
  Object,
  Key,
  Null,
  EnumMember,
  Struct,
  Event,
  Operator,
  TypeParameter,
}

export enum SymbolTag {
  Deprecated = 1,
}

export enum SyntaxTokenType {
  Other,
  Comment,
  String,
  RegEx,
}

export enum TaskPanelKind {
  Shared = 1,
  Dedicated,
  New,
}

export enum TaskRevealKind {
  Always = 1,
  Silent,
  Never,
}

export enum TaskScope {
  Global = 1,
  Workspace,
}

export enum TerminalExitReason {
  Unknown,
  Shutdown,
  Process,
  User,
  Extension,
}

export enum TerminalLocation {
  Panel = 1,
  Editor,
}

export enum TerminalShellExecutionCommandLineConfidence {
  Low,
  Medium,
  High,
}

export enum TestRunProfileKind {
  Run = 1,
  Debug,
  Coverage,
}

export enum TextDocumentChangeReason {
  Undo = 1,
  Redo,
}

export enum TextDocumentSaveReason {
  Manual = 1,
  AfterDelay,
  FocusOut,
}

export enum TextEditorCursorStyle {
  Line = 1,
  Block,
  Underline,
  LineThin,
  BlockOutline,
  UnderlineThin,
}

export enum TextEditorLineNumbersStyle {
  Off,
  On,
  Relative,
  Interval,
}

export enum TextEditorRevealType {
  Default,
  InCenter,
  InCenterIfOutsideViewport,
  AtTop,
}

export enum TextEditorSelectionChangeKind {
  Keyboard = 1,
  Mouse,
  Command,
}

export enum TreeItemCheckboxState {
  Unchecked,
  Checked,
}

export enum TreeItemCollapsibleState {
  None,
  Collapsed,
  Expanded,
}

export enum UIKind {
  Desktop = 1,
  Web,
}

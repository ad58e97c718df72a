import vscode = require('vscode');

export type Strings = ReturnType<typeof translateStrings>;

/** The page's own words. It fills in each `{0}` that is left. */
export function translateStrings(title: string, hasCommands: boolean, placeholder?: string) {
  return {
    answerPlaceholder: vscode.l10n.t('Type your answer'),
    attach: vscode.l10n.t('Attach a file'),
    attachSuggested: vscode.l10n.t('Attach {0}', '{0}'),
    backToChat: vscode.l10n.t('Back to Chat'),
    cancel: vscode.l10n.t('Cancel'),
    cardInput: vscode.l10n.t('Input'),
    cardResult: vscode.l10n.t('Result'),
    chat: vscode.l10n.t('Chat with {0}', title),
    commands: vscode.l10n.t('Commands'),
    completions: vscode.l10n.t('Context to attach'),
    continue: vscode.l10n.t('Continue'),
    copied: vscode.l10n.t('Copied'),
    copy: vscode.l10n.t('Copy'),
    copyCode: vscode.l10n.t('Copy code'),
    delete: vscode.l10n.t('Delete'),
    dismiss: vscode.l10n.t('Dismiss'),
    edit: vscode.l10n.t('Edit Question'),
    editHint: vscode.l10n.t('Enter asks this in a new chat. This chat is kept.'),
    export: vscode.l10n.t('Export as Markdown'),
    helpful: vscode.l10n.t('Helpful'),
    input: vscode.l10n.t(
      'Chat input. Enter sends, Shift+Enter starts a new line, and Control or Command with the up arrow goes to earlier questions.',
    ),
    interrupted: vscode.l10n.t('The window was closed before this response was complete.'),
    newChat: vscode.l10n.t('New Chat'),
    noChats: vscode.l10n.t('No past chats'),
    noMatches: vscode.l10n.t('No matches'),
    oneReference: vscode.l10n.t('Used 1 reference'),
    pastChats: vscode.l10n.t('Past Chats'),
    pickModel: vscode.l10n.t('Pick a model'),
    placeholder:
      placeholder ??
      (hasCommands
        ? vscode.l10n.t('Ask, or type / for commands')
        : vscode.l10n.t('Ask {0}', title)),
    queue: vscode.l10n.t('Add to Queue'),
    queued: vscode.l10n.t('Queued'),
    reasoning: vscode.l10n.t('Reasoning'),
    references: vscode.l10n.t('Used {0} references', '{0}'),
    remove: vscode.l10n.t('Remove {0}', '{0}'),
    rename: vscode.l10n.t('Rename'),
    retry: vscode.l10n.t('Retry'),
    scrollDown: vscode.l10n.t('Scroll Down'),
    searchChats: vscode.l10n.t('Search chats'),
    searching: vscode.l10n.t('Searching…'),
    send: vscode.l10n.t('Send'),
    stop: vscode.l10n.t('Stop'),
    stopped: vscode.l10n.t('Stopped'),
    thinking: vscode.l10n.t('Thinking…'),
    unhelpful: vscode.l10n.t('Unhelpful'),
    waiting: vscode.l10n.t('Waiting for your answer'),
    withdraw: vscode.l10n.t('Withdraw {0}', '{0}'),
    working: vscode.l10n.t('Working…'),
  };
}

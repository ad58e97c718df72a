// The arguments of a participant's handler, which samples may use without declaring them.
declare const request: import('vscode').ChatRequest;
declare const context: import('vscode').ChatContext;
declare const stream: import('vscode').ChatResponseStream;
declare const token: import('vscode').CancellationToken;

// The copy of prompt-tsx that this library renders with.
export * from '@vscode/prompt-tsx';

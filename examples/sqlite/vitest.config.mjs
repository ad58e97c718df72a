const standIn = 'chat-turn-machine/testing/register';

export default { test: { setupFiles: [standIn], alias: { vscode: standIn }, testTimeout: 60_000 } };

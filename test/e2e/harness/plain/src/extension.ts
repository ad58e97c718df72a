// A participant that knows nothing of chat-turn-machine.
import * as vscode from 'vscode';

const ID = 'birds.birder';

const answer: vscode.ChatRequestHandler = (request, { history }, stream) => {
  if (request.prompt.includes('dodo')) throw new Error('That bird is extinct.');
  if (request.command === 'listAll') {
    for (let i = 1; i <= 1500; i++) stream.markdown(`${i}. Möwe 🐦\n`);
    return;
  }
  const earlier = history
    .filter((turn) => turn instanceof vscode.ChatRequestTurn)
    .filter((turn) => turn.participant === ID)
    .map((turn) => turn.prompt);
  const verb = request.command === 'identify' ? 'Identified' : 'Answered';
  stream.markdown(`${verb}: ${request.prompt} Earlier: ${earlier.join(' ') || 'nothing.'}`);
};

export function activate(extension: vscode.ExtensionContext) {
  const birder = vscode.chat.createChatParticipant(ID, answer);
  birder.followupProvider = { provideFollowups: () => [{ prompt: 'Where does it nest?' }] };
  const identify = vscode.commands.registerCommand('birds.identify', async () => {
    await vscode.commands.executeCommand('workbench.action.chat.open', '@birder /identify Grey.');
  });
  extension.subscriptions.push(birder, identify);
}

import { chat, ThemeIcon } from 'vscode';

export const NAME = 'rigger';

export function createRigger() {
  const rigger = chat.createChatParticipant(`knots.${NAME}`, (request, _context, stream) => {
    stream.markdown(`The rigger got /${request.command} ${request.prompt}`);
  });
  rigger.iconPath = new ThemeIcon('link');
  rigger.followupProvider = { provideFollowups: () => [{ prompt: 'How do I untie it?' }] };
  return rigger;
}

// The tools that are registered with VS Code. After a change, update package.json with
// `npx chat-turn-machine manifest src/tools.ts`.
import { defineParticipantTool } from 'chat-turn-machine';
import { activation } from './activation';
import { chooseModel } from './models';
import { handler } from './participant';

export { listFolder, readFile, search } from './workspaceTools';

/** The participant as a tool, for VS Code's agents. */
export const ask = defineParticipantTool({
  name: 'guide_ask',
  title: 'Ask the Workspace Guide',
  description:
    'Asks a guide that knows the files of this workspace. It can find, read and explain them, ' +
    'and write one if the user allows it.',
  commands: [{ name: 'explain', description: 'Explain a file to someone who is new to it' }],
  handler,
  participant: 'workspace-guide.guide',
  model: chooseModel,
  store: () => activation.context,
});

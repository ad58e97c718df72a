import { createConversation, host } from '../../../src/testing';
import { folderWith } from '../../support/chat';
import { ANSWERS, CASES } from './cases';

function standIn([...answers] = []) {
  host.answerDialogs(() => (answers.shift() ? 'Allow' : undefined));
  let current;
  const chat = createConversation((...args) => current(...args), { model: {} });
  return {
    folder: folderWith({})(),
    turn: (handler) => ((current = handler), chat.send('Hi').catch(() => {})),
    cancel: chat.cancel,
    setTool: (tool) => host.addTool({ name: 'fixture_tool', ...tool }),
    modelFor: (scripted) => scripted,
  };
}

describe('in the stand-in', () => {
  for (const [name, run] of Object.entries(CASES)) it(name, () => run(standIn(ANSWERS[name])));
});

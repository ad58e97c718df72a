// A participant that writes every kind of part. With no command, it asks the model.
import * as vscode from 'vscode';
import { approveTools, sendChatParticipantRequest } from '../../../../src';
import { AWKWARD, CODE, SAMPLE } from './samples';
import { marks, TOOLS } from './tools';

const inWorkspace = (name) => vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, name);

const trusted = (text, ...enabledCommands) =>
  Object.assign(new vscode.MarkdownString(text, true), { isTrusted: { enabledCommands } });

let attempts = 0;

export const slowAnswer = { end() {} };

const COMMANDS = {
  explain(stream) {
    const place = new vscode.Location(inWorkspace('src/count.ts'), new vscode.Range(1, 0, 1, 5));
    stream.reference(inWorkspace('notes.txt'));
    stream.reference(place);
    stream.markdown(`${SAMPLE}It is defined in `);
    stream.anchor(place);
    stream.markdown(', and has no test for `undefined`.');
    stream.button({ title: '$(beaker) Run Tests', command: 'birds.mark', arguments: [place.uri] });
  },
  everything(stream) {
    stream.markdown('## Herons\n\n> They wade.\n\n1. Stand\n2. Wait\n   - *very* long\n\n');
    stream.markdown('See [the notes](notes.txt) or https://example.com/herons.');
    const children = [{ name: 'count.ts' }];
    stream.filetree([{ name: 'src', children }, { name: 'notes.txt' }], inWorkspace(''));
    const query = encodeURIComponent(JSON.stringify({ query: '@birds /explain From a link' }));
    stream.markdown(
      trusted(
        `$(info) [Ask again](command:workbench.action.chat.open?${query}), ` +
          '[mark it](command:birds.mark?%22link%22), but not [this](command:birds.forbidden).',
        'workbench.action.chat.open',
        'birds.mark',
      ),
    );
  },
  async slow(stream, token) {
    stream.markdown('The first words.');
    stream.progress('Counting herons…');
    await new Promise((resolve) => token.onCancellationRequested((slowAnswer.end = resolve)));
    if (token.isCancellationRequested) marks.push('stopped');
  },
  /** Writes 100,000 characters at once, then some 5,000 a second until it is stopped. */
  async long(stream, token) {
    stream.markdown(SAMPLE.repeat(400));
    while (!token.isCancellationRequested) {
      for (const piece of SAMPLE.match(/[^]{1,50}/g)) {
        stream.markdown(piece);
        await new Promise((resolve) => setTimeout(resolve, 10));
      }
    }
  },
  code: (stream) => stream.markdown(CODE),
  awkward: (stream) => stream.markdown(AWKWARD),
  flaky(stream) {
    if (attempts++ % 2 === 0) throw new Error('The hide is closed.');
    stream.markdown('The hide is open.');
  },
};

export const createHandler = (options) => async (request, context, stream, token) => {
  if (request.command) {
    await COMMANDS[request.command](stream, token);
    return { metadata: { command: request.command } };
  }
  const responseStreamOptions = { stream, responseText: true, references: true };
  return sendChatParticipantRequest(request, context, { ...options, responseStreamOptions }, token)
    .result;
};

export const handler = createHandler({
  tools: TOOLS,
  states: [approveTools({ tools: ['birds_change'], ask: 'chat', remember: true })],
});

export const followupProvider = {
  provideFollowups: ({ metadata }) =>
    metadata?.command === 'explain' ? [{ prompt: 'Which birds are rare?', command: '' }] : [],
};

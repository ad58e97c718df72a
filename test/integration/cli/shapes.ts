// Ways in which extensions create the participant @cat, and open the chat with it. steps.test.ts runs
// each after the printed steps, and test/e2e/package/cli.check.ts compiles each strictly.

export const CAT = {
  id: 'pets.cat',
  name: 'cat',
  fullName: 'Cat',
  description: "Knows what's good for cats",
  sampleRequest: '@cat Why purr?',
  commands: [{ name: 'teach', description: 'Teaches', sampleRequest: 'Loops' }, { name: 'play' }],
};

export const MANIFEST = {
  name: 'pets',
  version: '1.0.0',
  dependencies: { 'chat-turn-machine': '*' },
  contributes: { chatParticipants: [CAT] },
};

const ANSWER = `import type { ChatRequestHandler } from 'vscode';
export const ID = 'pets.cat';
export const NAME = 'cat';
export const answer: ChatRequestHandler = ({ command, prompt }, _context, stream) => {
  stream.markdown(\`Heard [\${command ?? ''}] \${prompt}\`);
};
export const followups = { provideFollowups: () => [{ prompt: 'More?' }] };
`;

/** The files of an extension whose src/extension.ts is the given one. */
const extension = (source, more = {}) => ({
  'src/answer.ts': ANSWER,
  'src/extension.ts': source,
  ...more,
});

export const REGISTRATIONS = {
  'with a destructured context, and another handler in a comment':
    extension(`import * as vscode from 'vscode';
import { answer, followups, ID } from './answer';

export function activate({ subscriptions }: vscode.ExtensionContext) {
  // const cat = vscode.chat.createChatParticipant(ID, oldHandler);
  const cat = vscode.chat.createChatParticipant(ID, /* notThis, */ answer);
  cat.followupProvider = followups; // Shown above the input box.
  subscriptions.push(cat);
}
`),

  'with no context, and no other use of vscode': extension(`import { chat } from 'vscode';
import { answer } from './answer';
export const activate = () => { chat.createChatParticipant('pets.cat', answer) };
`),

  'with the handler in the call, and no variable': extension(`import * as vscode from 'vscode';
import { answer } from './answer';

export function activate(ctx: vscode.ExtensionContext) {
\tctx.subscriptions.push(
\t\tvscode.chat.createChatParticipant('pets.cat', async (...args) => {
\t\t\tawait answer(...args);
\t\t}),
\t);
}
`),

  'in another file, whose function has no context': extension(
    `import { commands, type ExtensionContext } from 'vscode';
import { createCat } from './chat/cat';

export function activate(context: ExtensionContext) {
  context.subscriptions.push(createCat(), commands.registerCommand('pets.nap', () => {}));
}
`,
    {
      'src/chat/cat.ts': `import { chat, type Disposable } from 'vscode';
import * as own from '../answer';

export function createCat(): Disposable {
  return chat.createChatParticipant(own.ID, (...args) => own.answer(...args));
}
`,
    },
  ),

  'in a class': extension(`import * as vscode from 'vscode';
import { answer, followups } from './answer';

class Cat {
  static readonly id = 'pets.cat';
  participant?: vscode.ChatParticipant;
  private readonly answer = answer;
  constructor(private readonly extension: vscode.ExtensionContext) {}

  register() {
    this.participant = vscode.chat.createChatParticipant(Cat.id, this.handle.bind(this));
    this.participant.followupProvider = { provideFollowups: () => followups.provideFollowups() };
    this.extension.subscriptions.push(this.participant);
  }

  private handle(...args: Parameters<vscode.ChatRequestHandler>) {
    return this.answer(...args);
  }
}

export function activate(context: vscode.ExtensionContext) {
  new Cat(context).register();
}
`),

  'through a function that returns it, in an activate that the extension calls': extension(
    `import * as chat from './chat';
export function activate() {
  chat.activate();
}
`,
    {
      'src/chat.ts': `import vscode = require('vscode');
import { answer, followups } from './answer';

const keep = <T>(disposable: T): T => disposable;

export function activate() {
  const cat = keep(vscode.chat.createChatParticipant('pets.cat', answer));
  if (followups) {
    cat.followupProvider = followups;
  }
}
`,
    },
  ),

  'at the top of the file': extension(`import * as vscode from 'vscode';
import { answer } from './answer';

const cat = vscode.chat.createChatParticipant('pets.cat', answer);

export function activate(context: vscode.ExtensionContext) {
  context.subscriptions.push(cat);
}
`),

  'beside names that the new lines would use, with CRLF': extension(
    `import * as vscode from 'vscode';
import { answer } from './answer';

const registerTools = () => 0;
const catTool = 1;

function createChatParticipant(context: vscode.ExtensionContext, id: string) {
  context.subscriptions.push(vscode.chat.createChatParticipant(id, answer));
  return registerTools() + catTool;
}

export function activate(context: vscode.ExtensionContext) {
  createChatParticipant(context, 'pets.cat');
}
`.replaceAll('\n', '\r\n'),
  ),

  'in JavaScript': {
    'src/ids.js': "exports.CAT = 'pets.cat';\n",
    'src/extension.js': `'use strict';
const vscode = require('vscode');
const { CAT } = require('./ids');

exports.activate = function (context) {
  const cat = vscode.chat.createChatParticipant(CAT, ({ command = '', prompt }, _context, stream) => {
    stream.markdown('Heard [' + command + '] ' + prompt);
  });
  const open = (query) => vscode.commands.executeCommand('workbench.action.chat.open', { query });
  context.subscriptions.push(cat, vscode.commands.registerCommand('pets.open', () => open('@cat Hi')));
};
`,
  },
};

const WITH_COMMAND = `import * as vscode from 'vscode';
import { answer } from './answer';
import { open } from './commands/open';

export function activate(context: vscode.ExtensionContext) {
  const cat = vscode.chat.createChatParticipant('pets.cat', answer);
  context.subscriptions.push(cat, vscode.commands.registerCommand('pets.open', open));
}
`;

/** An extension whose command `pets.open`, in a second file, has this body. It is given "owls". */
export const withOpener = (body, top = '') =>
  extension(WITH_COMMAND, {
    'src/commands/open.ts': `import * as vscode from 'vscode';
${top}
export async function open(topic: string) {
  if (!topic) return;
  ${body}
}
`,
  });

const RUN = 'await vscode.commands.executeCommand';
const OPEN = `${RUN}('workbench.action.chat.open',`;

/** Each has the files, a piece of the printed code, and the view's questions and draft after the command. */
export const OPENERS = {
  'a partial query': {
    files: withOpener(`${OPEN} { query: '@cat ', isPartialQuery: true });`),
    prints: 'await chatViews.cat.show();',
  },
  'only the mention': {
    files: withOpener(`${OPEN} '@cat');`),
    prints: 'await chatViews.cat.show();',
  },
  'a partial query with a command': {
    files: withOpener(`${OPEN} { query: '@cat /teach ' + topic, isPartialQuery: true });`),
    prints: "show({ draft: topic, command: 'teach' })",
    draft: '/teach owls',
  },
  'a template over several lines': {
    files: withOpener(`${OPEN} {\n    query: \`@cat /teach \\\`\${topic}\\\`, it's $5\`,\n  });`),
    prints: 'void chatViews.cat.ask(`',
    asked: ["/teach `owls`, it's $5"],
  },
  'constants, which are then unused': {
    files: withOpener(
      `const query = \`@\${NAME} /play\`;\n  ${RUN}(OPEN_CHAT, { query });`,
      "import { NAME } from '../answer';\nconst OPEN_CHAT = 'workbench.action.chat.open';",
    ),
    prints: "ask('', { command: 'play' })",
    asked: ['/play'],
  },
  'a field that changes': {
    files: withOpener(
      `state.topic = topic;\n  ${OPEN} \`@cat \${state.topic}\`);`,
      "const state = { topic: 'nothing' };",
    ),
    prints: 'ask(state.topic)',
    asked: ['owls'],
  },
  'a path after the mention': {
    files: withOpener(`${OPEN} '@cat /etc/' + topic + (1 + 2));`),
    prints: "openChat('workbench.action.chat.open',",
    asked: ['/etc/owls3'],
  },
  "a new chat, beside a panel's title": {
    files: withOpener(
      `${RUN}('workbench.action.chat.open');\n  ${RUN}('workbench.action.chat.sendToNewChat', { inputValue: '@cat Hi' });`,
      "export const createPanel = () => vscode.window.createWebviewPanel('cat', '@cat Diagram', 1);",
    ),
    prints: "void chatViews.cat.show({ newChat: true }).then(() => chatViews.cat.ask('Hi'));",
    asked: ['Hi'],
  },
  'a new chat, and a query that is awaited': {
    files: withOpener(
      `${RUN}('workbench.action.chat.newChat');\n  ${OPEN} \`@cat Why \${await Promise.resolve(topic)}?\`);`,
    ),
    prints: 'chatViews.cat.ask(`Why ${await',
    asked: ['Why owls?'],
  },
  'a query after it gave the chat the focus': {
    files: withOpener(`${RUN}('workbench.panel.chat.view.copilot.focus');\n  ${OPEN} '@cat Hi');`),
    prints: "void chatViews.cat.ask('Hi');",
    asked: ['Hi'],
  },
  'a function that is given the query': {
    files: withOpener(
      "await send(`@Cat /teach ${topic}`, false);\n  await send('@cat Next', true);",
      `async function send(query: string, isPartialQuery: boolean) {\n  ${OPEN} { query, isPartialQuery });\n}`,
    ),
    prints: "await openChat('workbench.action.chat.open', { query, isPartialQuery });",
    asked: ['/teach owls'],
    draft: 'Next',
  },
};

// Several chats at once share their tools and states. No call that needs approval runs unasked, or twice.
import * as vscode from 'vscode';
import {
  approveTools,
  defineAgentTool,
  defineState,
  defineTool,
  registerTools,
  sendChatParticipantRequest,
} from '../../src';
import { createManifestEntry } from '../../src/hosts/manifest';
import { createConversation, createScriptedModel, host } from '../../src/testing';
import { tick, tool } from '../support/chat';
import { Dice } from './Dice';
import { must } from './must';

/** `listed` needs approval because a state names it, and the others because they say so. */
const WRITERS = ['listed', 'own', 'wrapped', 'registered'];
const ACTIONS = ['Allow', 'Allow', 'Allow', 'link', 'old link', 'always', 'Skip', 'ask', 'retry'];

export function planApprovals(seed) {
  const dice = new Dice(seed);
  const state = () => ({
    kind: dice.pick('chat', 'chat', 'dialog', 'custom'),
    each: dice.oneIn(2),
    remember: dice.oneIn(2),
    misspelled: dice.oneIn(6),
    forgets: dice.oneIn(4),
  });
  const states = dice.list(1, dice.pick(1, 1, 2), state);
  if (dice.oneIn(3)) states.splice(dice.int(0, states.length), 0, { kind: 'edit' });
  const chat = () => ({
    serial: dice.int(0, 2 ** 30),
    actions: dice.list(3, 7, () => dice.pick(...ACTIONS, 'retry')),
  });
  return { states, chats: dice.list(2, 3, chat) };
}

/** What the user has allowed, as seen from outside the library. A call is known by its `mark`. */
class User {
  /** When each call was last allowed and last ran, and when each chat allowed a tool for good. */
  allowed = new Map();
  ran = new Map();
  always = new Map();
  now = 0;
  reached = new Set();
  violations = [];

  allow(shown, forGood = false) {
    for (const [, mark] of shown.matchAll(/"mark": "([^"]+)"/g)) {
      this.allowed.set(mark, ++this.now);
      if (forGood) this.always.set(mark.split('#')[0], this.now);
    }
  }

  run({ mark }) {
    const allowedAt = Math.max(
      this.allowed.get(mark) ?? 0,
      this.always.get(mark.split('#')[0]) ?? 0,
    );
    const ranAt = this.ran.get(mark) ?? 0;
    if (allowedAt <= ranAt) this.violations.push(`${mark} ran ${ranAt ? 'twice' : 'unasked'}`);
    this.ran.set(mark, ++this.now);
    this.reached.add(`${/ (\w+)#/.exec(mark)[1]} runs`);
    if (ranAt) this.reached.add('a call runs again on a new Allow');
    return 'Written.';
  }

  /** The same call always gets the same answer, however the chats take turns. */
  async answerDialog({ detail = '', items }) {
    await tick();
    const answers = [...items.filter((item) => item !== 'Show in Editor'), undefined];
    const answer = answers[detail.length % answers.length];
    if (answer?.startsWith('Allow')) this.allow(detail, answer !== 'Allow');
    return answer;
  }
}

function createTools(user) {
  const define = (name) =>
    defineTool({ name, description: name, needsApproval: true, invoke: (o) => user.run(o.input) });
  const [inner, registered] = [define('wrapped'), define('registered')];
  host.contribute({ contributes: { languageModelTools: [createManifestEntry(registered)] } });
  registerTools([registered]);
  const tools = [
    tool('listed', (input) => user.run(input)),
    define('own'),
    { name: 'wrapped', description: 'Wraps.', invoke: (...args) => inner.invoke(...args) },
    ...vscode.lm.tools,
  ];
  return [...tools, defineAgentTool({ name: 'agent', description: 'Works.', tools })];
}

function createState({ kind, each, remember, misspelled, forgets }, index) {
  const name = `state${index}`;
  const approves = [misspelled ? 'litsed' : 'listed'];
  if (kind === 'chat' || kind === 'dialog') {
    const ask = kind === 'chat' ? kind : undefined;
    return approveTools({ name, tools: approves, ask, each, remember });
  }
  const listed = (turn) => turn.pendingCalls.filter((call) => call.name === 'listed');
  const edit = ({ turn }) => {
    const [call] = turn.pendingCalls.filter(({ input }) => input.mark);
    return call && { edit: { [call.id]: { mark: `${call.input.mark}'` } } };
  };
  const approve = ({ turn, choice }) => {
    const calls = listed(turn);
    if (choice) return choice === 'Allow' && !forgets ? { allow: calls.map(({ id }) => id) } : {};
    const message = calls.map(({ input }) => `"mark": "${input.mark}"`).join('\n');
    return { pause: { message, choices: ['Allow', 'Skip'] } };
  };
  const approving = { approves, when: (turn) => listed(turn).length > 0, run: approve };
  return defineState({
    name,
    before: 'invokeTools',
    ...(kind === 'edit' ? { run: edit } : approving),
  });
}

/** It calls tools in answer to a question, and sometimes again after their results. */
function createModel(chat, serial) {
  const dice = new Dice(serial);
  let made = 0;
  const call = (name) => ({ call: name, input: { mark: `${chat} ${name}#${++made}` } });
  return createScriptedModel(({ lines }) => {
    if (lines.at(-1).includes('[result]') && !dice.oneIn(3)) return 'Done.';
    const calls = dice.list(1, 3, () => call(dice.pick('listed', ...WRITERS)));
    if (dice.oneIn(5)) calls.push({ ...calls[0] });
    return dice.oneIn(6) ? { call: 'agent', input: { task: 'Work.' } } : calls;
  });
}

async function playChat(index, { serial, actions = [] }, handler, user) {
  const model = createModel(`chat${index}`, serial);
  let chat = createConversation(handler, { model });
  let [prompt, reply, links] = ['Go', await chat.send('Go'), []];
  for (const action of actions) {
    const [, link] = /"@ops (Allow \(\w+\))"/.exec(decodeURIComponent(reply.text)) ?? [];
    const forGood = reply.followups.find((one) => one.prompt.endsWith('this chat'))?.prompt;
    if (action === 'retry') {
      // VS Code takes the last exchange away, and sends its request again. That allows nothing new.
      const history = JSON.parse(JSON.stringify(chat.history.slice(0, -2)));
      chat = createConversation(handler, { model, history });
    } else {
      const old = links.find((one) => one !== link);
      prompt = { link, 'old link': old, always: forGood, ask: 'Go on' }[action] ?? action;
      const isAllow = ['Allow', link, forGood].includes(prompt);
      if (isAllow && reply.record.paused) user.allow(reply.text, prompt === forGood);
    }
    links = link ? [...links, link] : links;
    // A link names its pause by the millisecond.
    for (const start = Date.now(); Date.now() === start;) await tick();
    reply = await chat.send(prompt);
    if (/already run once/.test(reply.text)) user.reached.add('a Retry is asked about');
    if (/earlier question/.test(reply.text)) user.reached.add('an old link is refused');
  }
  must(!model.problems.length, 'No request is invalid', model.problems);
}

export async function checkApprovals(plan) {
  host.reset();
  const user = new User();
  host.answerDialogs(({ message, detail = message, items }) =>
    user.answerDialog({ detail, items }),
  );
  const options = { tools: createTools(user), states: plan.states.map(createState), maxRounds: 3 };
  const handler = (request, context, stream, token) => {
    const all = {
      ...options,
      participant: 'ops',
      responseStreamOptions: { stream, responseText: true },
    };
    return sendChatParticipantRequest(request, context, all, token).result;
  };
  await Promise.all(plan.chats.map((chat, index) => playChat(index, chat, handler, user)));
  must(!user.violations.length, 'No call runs unasked or twice', user.violations);
  return { logs: [], reached: user.reached };
}

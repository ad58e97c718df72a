// Retry, a reload, Stop and a failing model, at any point of a participant's chat. What the user and
// the model are told is checked against the tools' own counts.
import * as vscode from 'vscode';
import { approveTools, defineAgentTool, defineTool, sendChatParticipantRequest } from '../../src';
import { createConversation, createScriptedModel, host } from '../../src/testing';
import { tick } from '../support/chat';
import { answered, asked } from '../support/history';
import { Dice } from './Dice';
import { must } from './must';

const PAYERS = ['payA', 'payB', 'payC'];

export function planWhatRan(seed) {
  const dice = new Dice(seed);
  const step = () => ({
    action: dice.pick('Allow', 'Allow', 'Allow', 'Retry', 'Retry', 'Skip', 'Did it run?'),
    reloadsFirst: dice.oneIn(5),
    mishap: dice.pick(undefined, 'stop', 'reload', 'reload', 'model fails', 'tool fails'),
    at: dice.int(1, 12),
    // VS Code saves a chat some seconds late, so a reload may lose the question too.
    losesQuestion: dice.oneIn(2),
  });
  return {
    serial: dice.int(0, 2 ** 30),
    hasStore: dice.oneIn(2),
    each: dice.oneIn(2),
    steps: dice.list(4, 10, step),
  };
}

/** A window of VS Code with one chat. A call is known by its `mark`. */
class Window {
  history = [];
  /** By mark, how often a call has started, and whether it has an Allow that no run has used. */
  runs = new Map();
  allowed = new Set();
  reached = new Set();
  violations = [];
  made = 0;

  constructor(readonly plan) {
    this.dice = new Dice(plan.serial);
    this.store = plan.hasStore ? host.createMemento() : undefined;
    this.model = createScriptedModel((request) => this.respond(request));
    this.reload();
  }

  reload() {
    host.reset();
    host.answerDialogs(({ detail }) => (this.dice.oneIn(4) ? undefined : this.allow(detail)));
  }

  allow(shown) {
    for (const [, mark] of shown.matchAll(/"mark": "([^"]+)"/g)) this.allowed.add(mark);
    return 'Allow';
  }

  /** One of the moments at which the step's mishap can strike. */
  pass() {
    const { step } = this;
    if (++this.moments !== step.at || !['stop', 'reload'].includes(step.mishap)) return;
    const stored = this.store?.keys().map((key) => [key, this.store.get(key)]);
    if (step.mishap === 'reload') this.crash = { stored };
    this.chat.cancel();
  }

  fails = (mishap) => this.step.mishap === mishap && this.moments >= this.step.at / 2;

  async pay({ mark }) {
    const runs = this.runs.get(mark) ?? 0;
    if (!this.allowed.delete(mark)) {
      this.violations.push(`${mark} ran ${runs ? 'twice' : 'unasked'}`);
    }
    this.runs.set(mark, runs + 1);
    if (runs) this.reached.add('a call runs again on a new Allow');
    this.pass();
    await tick();
    this.pass();
    if (this.fails('tool fails')) throw new Error(`Declined ${mark}.`);
    return `Paid ${mark}.`;
  }

  async *respond({ messages, lines, options }) {
    this.checkModelIsTold(messages);
    this.pass();
    if (this.fails('model fails')) throw vscode.LanguageModelError.Blocked('Over quota.');
    yield 'Well. ';
    this.pass();
    if (lines.at(-1).includes('[result]') && !this.dice.oneIn(3)) return;
    if (options.tools?.some(({ name }) => name === 'agent') && this.dice.oneIn(5)) {
      return yield { call: 'agent', input: { task: 'Pay.' } };
    }
    for (const call of PAYERS.slice(0, this.dice.int(1, 3))) {
      yield { call, input: { mark: `${call}#${++this.made}` } };
    }
  }

  checkModelIsTold(messages) {
    const parts = messages.flatMap(({ content }) => content);
    for (const { callId, input } of parts.filter((part) => this.runs.has(part.input?.mark))) {
      const { content } = parts.find((part) => part.callId === callId && part.content);
      const told = content.map(({ value }) => value).join('');
      const [truth] = /Paid|Declined|has already run|may have run/.exec(told) ?? [];
      if (truth) this.reached.add(`the model is told "${truth}"`);
      if (!truth || /not run/.test(told)) this.violations.push(`Of ${input.mark}: ${told}`);
    }
  }

  /** @param waiting The calls of the latest pause, as they stood before this response. */
  checkUserIsTold(text, waiting) {
    const [, names = ''] = /was not run: ([^.]+)/.exec(text) ?? [];
    for (const { name, hasRun } of waiting.filter(({ name }) => names.includes(name))) {
      this.reached.add('the user is told "not run"');
      if (hasRun) this.violations.push(`Of ${name}, which ran: ${text}`);
    }
    const [truth] = /already run|may have run/.exec(text) ?? [];
    if (truth) this.reached.add(`the user is told "${truth}"`);
  }

  listWaiting() {
    const records = this.history.map(({ result }) => result?.metadata?.turnRecord);
    const end = records.findLastIndex((record) => record?.paused);
    const calls = records.slice(0, end + 1).flatMap((one) => one?.rounds ?? []);
    const { calls: waiting = [] } = calls.findLast((round) => round.calls.length) ?? {};
    return waiting.map(({ name, input }) => ({
      name,
      hasRun: this.runs.has(JSON.parse(input).mark),
    }));
  }

  handler = (request, context, stream, token) => {
    const invoke = ({ input }) => this.pay(input);
    const tools = PAYERS.map((name) =>
      defineTool({ name, description: name, needsApproval: true, invoke }),
    );
    const options = {
      tools: [...tools, defineAgentTool({ name: 'agent', description: 'Works.', tools })],
      states: [approveTools({ tools: [], ask: 'chat', each: this.plan.each, store: this.store })],
      maxRounds: 3,
      onEvent: ({ type }) => type === 'state' && this.pass(),
      responseStreamOptions: { stream, responseText: true },
    };
    return sendChatParticipantRequest(request, context, options, token).result;
  };

  async play(step) {
    if (step.reloadsFirst) this.reload();
    let prompt = step.action;
    const shown = this.history.at(-1);
    // Retry takes the last exchange away, and sends its request again. That allows nothing new.
    if (prompt === 'Retry') prompt = this.history.splice(-2)[0]?.prompt ?? 'Pay';
    else if (prompt === 'Allow' && shown?.result.metadata?.turnRecord.paused) {
      this.allow(shown.response.map(({ value }) => value.value).join(''));
    }

    const history = this.history.map((turn) =>
      turn.response ? answered(turn.response, structuredClone(turn.result.metadata)) : turn,
    );
    const waiting = this.listWaiting();
    Object.assign(this, { step, moments: 0, crash: undefined });
    this.chat = createConversation(this.handler, { model: this.model, history });
    let text = '';
    await this.chat.send(prompt, { onText: (piece) => (text += piece) }).catch((error) => {
      must(/quota/.test(error.message), 'Only the model fails a turn', error.stack);
    });
    for (let i = 0; i < 3; i++) await tick();
    this.checkUserIsTold(text, waiting);
    if (!this.crash) return void (this.history = [...this.chat.history]);

    // Nothing that the turn did after the crash has reached the store, and its result is lost.
    if (this.store) this.store = host.createMemento(Object.fromEntries(this.crash.stored));
    if (!step.losesQuestion) this.history.push(asked(prompt), answered([], undefined));
    this.reload();
  }
}

export async function checkWhatRan(plan) {
  const window = new Window(plan);
  for (const step of [{ action: 'Pay' }, ...plan.steps]) await window.play(step);
  must(!window.violations.length, 'All are told the truth about what ran', window.violations);
  must(!window.model.problems.length, 'No request is invalid', window.model.problems);
  return { logs: [], reached: window.reached };
}

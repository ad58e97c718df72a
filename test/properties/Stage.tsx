import { Expandable, PromptElement, UserMessage } from '@vscode/prompt-tsx';
import * as vscode from 'vscode';
import { runTurn, sendChatParticipantRequest } from '../../src';
import { readTurnBefore } from '../../src/record/earlierTurns';
import { createConversation, host } from '../../src/testing';
import { never } from '../support/chat';
import { memoryTree } from '../support/render';
import { Clock } from './Clock';
import { modelOf, transformOf } from './models';
import { must } from './must';
import { GO_ON, statesOf } from './states';
import { toolsOf } from './tools';

class Persona extends PromptElement {
  render() {
    const { text, grows } = this.props;
    return (
      <UserMessage>
        {text}
        {grows && <Expandable value={({ tokenBudget }) => 'a'.repeat(Math.max(0, tokenBudget))} />}
      </UserMessage>
    );
  }
}

const OUTPUT = { type: 'object', properties: { count: { type: 'integer' } }, required: ['count'] };
/** Far more than any turn may need. The user then presses Stop, so that a loop fails and doesn't hang. */
const RUNAWAY = 1000;

const serialsIn = (shown) => [...shown.matchAll(/serial\W+(\d+)/g)].map(([, n]) => Number(n));

/** What was seen of one question and all that followed it, from outside the library. */
const newLog = (plan, question) => ({
  plan,
  question,
  /** One for each call of the handler: a turn that pauses has several. */
  pieces: [],
  requests: [],
  runs: [],
  /** The turn's own responses that came to their end. */
  whole: [],
  calls: new Map(),
  speakers: new Map(),
  approved: new Set(),
  usage: { input: 0, output: 0 },
  reached: new Set(),
  moments: 0,
  listeners: 0,
});

/** Plays a plan as VS Code and the user would. */
export class Stage {
  clock = new Clock();
  logs = [];

  /** @param send Stands in for `sendChatParticipantRequest`. */
  constructor(
    readonly plan,
    private readonly send = sendChatParticipantRequest,
  ) {
    host.reset();
    this.redacts = !!plan.states?.some(({ ready }) => ready === 'redact');
    this.models = (plan.models?.length ? plan.models : [{}]).map((m, i) => modelOf(this, m, i));
    for (const model of this.models) host.addModel(model);
    host.answerDialogs((dialog) => this.answerDialog(dialog));
    this.chat = createConversation((...args) => this.handle(...args), { model: this.models[0] });
  }

  /** Plays every turn, and gives each one's log to `check` when it is over. */
  play(check = undefined) {
    return this.clock.install(async () => {
      for (const [index, plan] of (this.plan.turns ?? []).entries()) {
        const log = (this.log = newLog(plan, `Q${index} ${plan.question ?? ''}`));
        this.logs.push(log);
        await (plan.headless ? this.playHeadless(log) : this.playInChat(log));
        await check?.(log, this);
      }
      return this;
    });
  }

  /** New objects each time, as after a reload. */
  options() {
    const { persona = {}, options, transform } = this.plan;
    const tools = this.log.plan.noTools ? [] : toolsOf(this);
    return {
      ...options,
      prompt: persona.element ? { promptElement: Persona, props: persona } : persona.text,
      tools,
      states: statesOf(this, tools),
      transformText: transform && transformOf(transform),
      modelOptions: { depth: 0 },
      inspect: this.log.plan.stopAt && (({ type }) => type === '@xstate.snapshot' && this.moment()),
    };
  }

  private sendOptions({ files = [], toolReferences, model }) {
    // Each turn's files stay, since later ones read them again.
    const tree = (this.files ??= {});
    const at = (this.at ??= memoryTree(tree));
    const names = files.map((_, index) => `${this.logs.length}-${index}`);
    names.forEach((name, index) => (tree[name] = files[index]));
    const attachments = names.map((name) => at(`/${name}`));
    return { attachments, toolReferences, model: this.models[model] ?? this.models[0] };
  }

  private async playInChat(log) {
    const { chat } = this;
    const choices = [...(log.plan.choices ?? [])];
    let [prompt, options] = [log.question, this.sendOptions(log.plan)];
    this.cancel = chat.cancel;
    while (prompt) {
      const piece = { prompt, options, history: [...chat.history], parts: [] };
      log.pieces.push(piece);
      const { text, record, followups } = await this.wait(chat.send(prompt, options));
      Object.assign(piece, { text, record });
      log.record = readTurnBefore(chat.history, chat.history.length).joined ?? record;
      if (!record?.paused) return;

      const choice = followups[0].prompt === GO_ON ? 'first' : choices.shift();
      if (choice === 'ignored' || log.pieces.length > RUNAWAY) return;
      prompt = followups.at(choice === 'second' ? -1 : 0).prompt;
      options = { model: options.model };
      if (prompt === 'Allow') for (const serial of serialsIn(text)) log.approved.add(serial);
    }
  }

  private async handle(request, context, stream, token) {
    const piece = this.log.pieces.at(-1);
    const responseStreamOptions = { stream, responseText: true, references: true };
    const options = { ...this.options(), responseStreamOptions };
    const sent = this.send(request, context, options, this.watched(token));
    const drain = async () => {
      for await (const part of sent.stream) piece.parts.push(part);
    };
    const [{ value, reason }, streamed] = await Promise.allSettled([sent.result, drain()]);
    must(streamed.reason === reason, 'The stream throws exactly when the result rejects');
    Object.assign(piece, { live: value?.metadata.turnRecord, error: reason });
    return value;
  }

  private async playHeadless(log) {
    const source = new vscode.CancellationTokenSource();
    this.cancel = () => source.cancel();
    const { attachments, model } = this.sendOptions(log.plan);
    const options = this.options();
    delete options.errorMode;
    const turn = runTurn({
      ...options,
      model,
      attachments,
      question: log.question,
      history: this.chat.history,
      output: log.plan.headless.output ? OUTPUT : undefined,
      token: this.watched(source.token),
    });
    const { record, output, error } = await this.wait(
      turn.catch((error) => ({ error, record: error.record })),
    );
    log.record = record && JSON.parse(JSON.stringify(record));
    log.pieces.push({ parts: [], text: '', live: record, record: log.record, output, error });
  }

  /** The token, with its listeners counted. */
  private watched(token) {
    const { log } = this;
    return {
      get isCancellationRequested() {
        return token.isCancellationRequested;
      },
      onCancellationRequested(listener) {
        const subscription = token.onCancellationRequested(listener);
        log.listeners++;
        return { dispose: () => (log.listeners--, subscription.dispose()) };
      },
    };
  }

  private answerDialog({ message, detail = '', items }) {
    this.moment();
    const [serial] = serialsIn(detail);
    if (!message.startsWith('Run the tool')) return [...items, undefined][message.length % 3];
    this.log.reached.add('approval in a dialog');
    if (!this.log.calls.get(serial)?.allowed) return undefined;
    this.log.approved.add(serial);
    return 'Allow';
  }

  /** Waits for a turn. If the plan has made it hang, the user presses Stop. */
  wait(promise) {
    return this.clock.until(promise, () => {
      must(this.log.hangs, 'A turn settles');
      this.log.hangs = false;
      this.stop();
    });
  }

  private stop() {
    this.log.stopped = true;
    this.cancel();
  }

  /** A point at which the user may press Stop. */
  moment() {
    const { log } = this;
    if (++log.moments !== log.plan.stopAt) return;
    if (log.plan.stopsAtOnce) this.stop();
    else queueMicrotask(() => this.stop());
  }

  hang() {
    this.log.hangs = true;
    return never();
  }

  sleep(ms, token) {
    if (token.isCancellationRequested) return never();
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      token.onCancellationRequested(() => clearTimeout(timer));
    });
  }

  sent(request) {
    if (this.log.requests.push(request) === RUNAWAY) this.stop();
  }
}

import { Expandable, PromptElement, UserMessage } from '@vscode/prompt-tsx';
import { expect } from 'chai';
import fc from 'fast-check';
import * as vscode from 'vscode';
import { createTurnMachine, defineState, sendChatParticipantRequest } from '../../src';
import { createConversation, createScriptedModel } from '../../src/testing';
import { expectPathOf } from '../support/chart';
import { callsOf, never, patched, PNG, result, tick } from '../support/chat';
import { conversation, TOKENIZERS } from '../support/generators';
import { memoryTree } from '../support/render';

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

/** Plays one generated conversation, and asserts all that must hold of any. */
async function play(plan) {
  const models = [];
  let turn;
  let question;
  let serial = 0;
  let replies;
  let ran;
  let finished;

  /** A point at which the user may press Stop. */
  const moment = () =>
    turn.cancelAt-- === 0 && (turn.cancelNow ? chat.cancel() : queueMicrotask(chat.cancel));
  const hang = () => (setImmediate(chat.cancel), never());

  async function* respond({ thinking, text, calls, fault }) {
    if (thinking) yield new vscode.LanguageModelThinkingPart(thinking, 'id');
    for (const part of text) {
      yield part;
      moment();
    }
    for (const { name, id, input, ...outcome } of calls) {
      turn.outcomes.set(++serial, outcome);
      yield { call: name, id, input: { ...input, serial } };
    }
    if (fault === 'hang') await hang();
    if (fault) yield new Error(fault);
  }

  function modelOf({ window, tokenizer }) {
    const script = ({ lines }) => {
      expect(lines).to.include(`user: ${question.toWellFormed()}`);
      moment();
      const reply = replies.shift() ?? { text: ['The end.'], calls: [] };
      if (reply.refusal) throw new Error(reply.refusal);
      return respond(reply);
    };
    models.push(
      createScriptedModel(script, {
        maxInputTokens: window,
        countTokens: TOKENIZERS[tokenizer],
        id: tokenizer,
      }),
    );
    return models.at(-1);
  }

  const tools = ['read', 'fs.write'].map((name) => ({
    name,
    description: name,
    inputSchema: { properties: { count: { type: 'number' } } },
    async invoke({ input }, token) {
      expect(token.isCancellationRequested).to.equal(false);
      ran.push(input.serial);
      moment();
      const { kind, text } = turn.outcomes.get(input.serial);
      if (kind === 'hang') return plan.options.toolTimeoutMs ? never() : hang();
      if (kind === 'slow') await tick();
      // What a tool returns counts as finished once the turn has had a moment to take it.
      setImmediate(
        () => !token.isCancellationRequested && !turn.cancelled && finished.push(input.serial),
      );
      if (kind === 'throws') throw new Error(text);
      if (kind === 'nothing') return undefined;
      return kind === 'image'
        ? result(text, new vscode.LanguageModelDataPart(PNG, 'image/png'))
        : result(text);
    },
  }));

  const states = plan.states.map(({ before, redirects, applies, decisions }, index) => {
    let visits = 0;
    return defineState({
      name: `custom${index}`,
      before,
      redirects: redirects.filter((target) => target !== before),
      rewritesResults: before === 'rerender',
      when: applies && (() => applies[visits++ % applies.length]),
      run({ turn: view }) {
        moment();
        const { kind, text, model } = decisions[visits++ % decisions.length];
        const each = (calls, value) =>
          Object.fromEntries(calls.slice(0, 2).map((call) => [call.id, value(call)]));
        const goto = redirects.find((target) => target !== before);
        if (kind === 'throw') throw new Error('A state broke.');
        if (kind === 'hang') return hang();
        if (kind === 'reject' || kind === 'answer') {
          return { [kind]: each(view.pendingCalls, () => text) };
        }
        if (kind === 'edit') {
          return { edit: each(view.pendingCalls, ({ input }) => ({ ...input, text })) };
        }
        if (kind === 'rewrite') {
          return before === 'rerender' ? { rewrite: each(view.results, () => text) } : undefined;
        }
        if (kind === 'model') return { model: modelOf(model) };
        if (kind === 'tools') return { tools: tools.slice(text.length % 3) };
        if (kind === 'goto') return { goto, feedback: text.length % 2 ? text : undefined };
        return kind === 'none' ? undefined : { [kind]: text };
      },
    });
  });
  const machine = createTurnMachine({ states });

  let listeners = 0;
  const chat = createConversation(
    async (request, context, stream, real) => {
      real.onCancellationRequested(() => (turn.cancelled = true));
      const token = {
        get isCancellationRequested() {
          return real.isCancellationRequested;
        },
        onCancellationRequested(listener) {
          const subscription = real.onCancellationRequested(listener);
          listeners++;
          return { dispose: () => (listeners--, subscription.dispose()) };
        },
      };
      const { persona, options } = plan;
      const prompt = persona.element ? { promptElement: Persona, props: persona } : persona.text;
      const responseStreamOptions = { stream, responseText: true, references: true };
      const all = {
        ...options,
        prompt,
        states,
        responseStreamOptions,
        tools: turn.hasTools ? tools : [],
        inspect: ({ type }) => type === '@xstate.snapshot' && moment(),
      };
      const sent = sendChatParticipantRequest(request, context, all, token);
      const drained = (async () => {
        for await (const part of sent.stream) expect(part).to.be.an('object');
      })();
      const [outcome, streamed] = await Promise.allSettled([sent.result, drained]);
      expect(streamed.reason).to.equal(outcome.reason);
      turn.outcome = outcome;
      return outcome.value;
    },
    { model: modelOf(plan.model) },
  );

  for (const [index, planned] of plan.turns.entries()) {
    turn = { ...planned, outcomes: new Map() };
    [question, replies, ran, finished] = [
      `Q${index} ${planned.question}`,
      [...planned.replies],
      [],
      [],
    ];
    const at = memoryTree({ ...planned.files });
    const attachments = planned.files.map((_, i) => at(`/${i}`));
    const { record } = await chat.send(question, {
      attachments,
      toolReferences: planned.toolReferences,
    });
    const startedBefore = [ran.length, ...models.map(({ requests }) => requests.length)];
    await tick();

    expect(
      [ran.length, ...models.map(({ requests }) => requests.length)],
      'work after the end',
    ).to.deep.equal(startedBefore);
    expect(models.flatMap(({ problems }) => problems)).to.deep.equal([]);
    expect(new Set(ran).size, 'calls that ran').to.equal(ran.length);
    expect([listeners, timers.size], 'listeners and timers left').to.deep.equal([0, 0]);
    const error = (turn.outcome.reason ?? turn.outcome.value.errorDetails)?.message;
    if (error) expect(error).to.match(EXPECTED_ERRORS);
    if (turn.outcome.reason) {
      if (plan.options.errorMode !== 'throw') expect(ran).to.deep.equal([]);
      continue;
    }

    expect(record, 'the record after JSON').to.deep.equal(turn.outcome.value.metadata.turnRecord);
    expectPathOf(machine, record);
    expect(callsOf(record).filter((call) => 'duration' in call)).to.have.length(ran.length);
    expect(record.transitions.filter(({ to }) => to === 'invokeTools').length).to.be.at.most(
      plan.options.maxRounds + 1,
    );
    if (plan.options.maxRecordBytes) continue;
    for (const done of finished) {
      const call = callsOf(record).find(({ input }) => JSON.parse(input).serial === done);
      const { kind, text } = turn.outcomes.get(done);
      expect(call.status).to.be.oneOf([kind === 'throws' ? 'error' : 'ok', 'timeout']);
      const untouched = call.status === 'ok' && !states.some((state) => state.rewritesResults);
      if (untouched && kind !== 'nothing' && text.trim()) expect(call.result).to.equal(text);
    }
  }
}

/** Anything else would be a fault of the library, or a failed assertion inside the model. */
const EXPECTED_ERRORS =
  /(^|\()(Request Failed|Response |This request needs|The custom state "\w+" failed: A state broke)/;

const timers = new Set();

/** Timers that fire on the next tick, so that backoff costs no time, and that can be counted. */
const QUICK_TIMERS = {
  setTimeout(run) {
    const timer = setImmediate(() => (timers.delete(timer), run()));
    timers.add(timer);
    return timer;
  },
  clearTimeout: (timer) => (timers.delete(timer), clearImmediate(timer)),
};

describe('any conversation', function () {
  const numRuns = Number(process.env.RUNS ?? 500);
  this.timeout(0);

  it('makes valid requests, runs no call twice, records all that finished, and settles', async () => {
    const seed = Number(process.env.SEED ?? 1);
    await patched(globalThis, QUICK_TIMERS, () =>
      fc.assert(
        fc.asyncProperty(conversation, play).beforeEach(() => timers.clear()),
        { seed, numRuns, endOnFailure: true },
      ),
    );
  });
});

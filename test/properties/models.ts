// The models of a plan. What they are asked and what they give goes into the turn's log.
import * as vscode from 'vscode';
import { CLOSING } from '../../src/prompt/wording';
import { createScriptedModel } from '../../src/testing';
import { badRequest, playFault } from '../../src/testing/scriptedFaults';

const TOKENIZERS = {
  quarter: (text) => Math.ceil(text.length / 4),
  bytes: (text) => Buffer.byteLength(text),
  words: (text) => text.match(/\w{1,6}|[^\w\s]/gu)?.length ?? 0,
  floor: (text) => Math.floor(Buffer.byteLength(text) / 3),
};

/** What `transformText` removes. */
export const HUSHED = '§hushed§';
export const MARKS = /(?<=\[)\d+(?=\]-marks-this-response)/g;

/** Counts are cached for a model, and no conversation may depend on another. */
let made = 0;

export function modelOf(stage, plan, index) {
  const { window = 128_000, tokenizer = 'quarter', rules, systemMessage, deniesTools } = plan;
  const model = createScriptedModel((request) => answer(stage, plan, request), {
    id: `m${index}`,
    vendor: `vendor${++made}`,
    maxInputTokens: window,
    countTokens: TOKENIZERS[tokenizer],
    capabilities: deniesTools && { supportsToolCalling: false },
    rules,
    systemMessage,
  });
  const { sendRequest } = model;
  model.sendRequest = (...request) => {
    const response = sendRequest(...request);
    stage.sent({ model: model.id, deniesTools, request: model.requests.at(-1) });
    return response;
  };
  return model;
}

function answer(stage, model, request) {
  const { log } = stage;
  const { text, options } = request;
  const depth = options.modelOptions?.depth;
  const task = depth === undefined ? 'summary' : depth && Number(/Task (\d+)/.exec(text)[1]);
  const planned = depth ? log.calls.get(task).replies : log.plan[task ? 'summaries' : 'replies'];
  if (!log.speakers.has(task)) log.speakers.set(task, { replies: [...(planned ?? [])], said: '' });
  const speaker = log.speakers.get(task);
  const reply = speaker.replies.shift() ?? lastReply(log.plan, request, depth);
  if (!text.endsWith(CLOSING.rest)) speaker.said = '';
  stage.moment();

  const parts = respond(stage, model, reply, { speaker, request, depth });
  if (!reply.rejects || !reply.fault || ['stalled', 'empty'].includes(reply.fault.kind)) {
    return parts;
  }
  return fail(reply.fault);
}

function lastReply({ forEver, headless }, { options }, depth) {
  if (forEver) return { fault: forEver };
  return headless?.output && depth === 0 && options.tools?.length === 1
    ? { calls: [{ name: 'final_answer', input: { count: 7 } }] }
    : { text: ['The end.'] };
}

async function fail({ quote, kind = 'other', waitMs }, token = undefined) {
  if (quote) throw badRequest(quote);
  await playFault({ fault: kind, waitMs }, token);
}

async function* respond(stage, model, reply, { speaker, request, depth }) {
  const { log, plan } = stage;
  const { serial, thinking, text = [], calls = [], fault } = reply;
  const hushes = plan.transform && depth !== undefined && text.length > 0;
  if (thinking) yield new vscode.LanguageModelThinkingPart(thinking, 'id');
  if (model.startsOver && speaker.said && text.length) {
    log.reached.add('a model starts over');
    yield* [speaker.said.slice(0, 5), speaker.said.slice(5)];
  }
  const marked = serial && text.length ? [`[${serial}]-marks-this-response`, ...text] : text;
  for (const piece of marked) {
    speaker.said += piece;
    yield piece;
    stage.moment();
  }
  if (hushes) yield* [HUSHED.slice(0, 3), HUSHED.slice(3)];
  if (hushes && fault && fault.kind !== 'empty') yield HUSHED.slice(0, 5);

  for (const call of calls) {
    log.calls.set(call.serial, call);
    yield { call: call.name ?? 'read', id: call.id, input: inputOf(call, request) };
  }
  if (model.reportsUsage) {
    const usage = { input: 50 + (serial ?? 0), output: 1 + text.length };
    log.usage.input += usage.input;
    log.usage.output += usage.output;
    yield { usage };
  }
  if (reply.hangs) await stage.hang();
  if (fault) await fail(fault, request.token);
  if (depth === 0) log.whole.push({ mark: marked === text ? undefined : serial, calls });
}

function inputOf({ serial, name, input, bigInt }, request) {
  if (name === 'agent') return { serial, task: `Task ${serial}` };
  if (name !== 'read_more') return { serial, ...input, ...(bigInt && { big: 1n }) };
  return {
    serial,
    id: /read_more \{"id":"([^"]+)"/.exec(request.text)?.[1] ?? lastCallId(request),
    ...input,
  };
}

const lastCallId = ({ messages }) =>
  messages.flatMap(({ content }) => content).findLast((part) => part.callId)?.callId ?? 'none';

/** A `transformText` that holds back whatever could be the start of the word that it removes. */
export const transformOf = (kind) =>
  async function* (pieces) {
    let held = '';
    for await (const piece of pieces) {
      if (kind === 'throws' && held) throw new Error(`It choked on ${held}${piece}.`);
      const text = (held + piece).replaceAll(HUSHED, '');
      const start = text.indexOf(HUSHED[0]);
      held = start < 0 ? '' : text.slice(start);
      yield text.slice(0, text.length - held.length);
    }
    yield held;
  };

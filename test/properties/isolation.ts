// A fault that one chat's content causes changes no request of another chat on the same model.
import * as vscode from 'vscode';
import { sendChatParticipantRequest } from '../../src';
import { createConversation, createScriptedModel, host } from '../../src/testing';
import { PNG, prose, result, tool } from '../support/chat';
import { Clock } from './Clock';
import { Dice } from './Dice';
import { must, mustEqual } from './must';

const FAULTS = [
  'Request Failed: 413 Request Entity Too Large',
  'Request Failed: 400 {"error":{"message":"Could not process image"}}',
  'Request Failed: 400 {"error":{"message":"image exceeds 5 MB maximum"}}',
  'Request Failed: 400 {"error":{"message":"The PDF specified is password protected."}}',
  'Request Failed: 400 {"error":{"message":"Input is too long for requested model."}}',
  'Request Failed: 400 {"error":{"message":"The request is not valid."}}',
  'Response got filtered.',
];

export function planIsolation(seed) {
  const dice = new Dice(seed);
  const turn = () => ({ chars: dice.pick(100, 8000, 30_000), hasImage: dice.oneIn(2) });
  return {
    faults: dice.list(1, 3, () => dice.pick(...FAULTS)),
    harmful: dice.list(1, 2, turn),
    others: dice.list(1, 2, () => dice.list(1, 2, turn)),
  };
}

const fetchTool = tool('fetch', ({ chars, hasImage }) =>
  result(prose(chars), ...(hasImage ? [new vscode.LanguageModelDataPart(PNG, 'image/png')] : [])),
);

/** The requests of the other chats, which begin while the harmful one runs and go on after it. */
async function play({ faults = [], harmful = [], others = [] }) {
  host.reset();
  const left = [...faults];
  const model = createScriptedModel(
    ({ lines, text }) => {
      const question = /Fetch (\{.*\})$/.exec(lines.at(-1));
      if (question) {
        return { call: 'fetch', id: `c${lines.length}`, input: JSON.parse(question[1]) };
      }
      return text.includes('Harmful') && left.length ? new Error(left.shift()) : 'Done.';
    },
    {
      maxInputTokens: 32_000,
      capabilities: { supportsToolCalling: true, supportsImageToText: true },
    },
  );
  const handler = (request, context, _stream, token) =>
    sendChatParticipantRequest(request, context, { tools: [fetchTool], errorMode: 'result' }, token)
      .result;
  const talk = async (name, turns, chat = createConversation(handler, { model })) => {
    const records = [];
    for (const turn of turns) {
      records.push((await chat.send(`${name}: Fetch ${JSON.stringify(turn)}`)).record);
    }
    return records;
  };
  const talkAll = (when) =>
    Promise.all(others.map((turns, i) => talk(`Other ${when} ${i}`, turns)));

  const [records] = await Promise.all([talk('Harmful', harmful), talkAll('beside')]);
  await talkAll('after');
  must(!model.problems.length, 'No request is invalid', model.problems);
  const requests = model.requests.filter(({ text }) => !text.includes('Harmful'));
  return {
    requests: requests.map(({ lines, options }) => JSON.stringify([lines, options])).sort(),
    repairs: records.flatMap((record) => record.faults ?? []).flatMap(({ repair }) => repair ?? []),
  };
}

export function checkIsolation(plan) {
  const clock = new Clock();
  const run = (one) => clock.until(play(one), () => must(false, 'A turn settles'));
  return clock.install(async () => {
    const [alone, harmed] = [await run({ ...plan, harmful: [] }), await run(plan)];
    mustEqual(harmed.requests, alone.requests, "One chat's fault changes no request of another");
    return { logs: [], reached: new Set(harmed.repairs.map((repair) => `repair ${repair}`)) };
  });
}

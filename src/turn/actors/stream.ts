import vscode = require('vscode');
import type { ActorInput, ActorOutput } from '../../../machines/context';
import { diagnose } from '../../providers/faults';
import { listFiles } from '../../providers/messages';
import { restoreProperties } from '../../providers/propertyNames';
import { ResponseReader } from '../../providers/response/ResponseReader';
import { withIds } from '../../providers/response/thinking';
import { SLIGHT_SHORTFALL } from '../../providers/response/TruncationDetector';
import type { Usage } from '../../record/format';
import { getBrokenText } from '../state/TurnState';
import { toJson } from '../../util/json';
import { isBlank } from '../../util/markdown';
import { estimateTokens } from '../../util/tokens';
import {
  EMPTY_RESPONSE,
  followsEmptyResponse,
  getRecentFaults,
  modelFault,
  toFault,
} from './faults';
import { offerGuessedTools } from './offer';
import { withStallTimeout } from './stallTimeout';
import { createTextWriter } from './TextWriter';
import { validateCalls } from './validateCalls';
import type { Turn } from '../Turn';

/** The `stream` state: passes the model's text on as it comes, and collects its calls. */
export async function stream(turn: Turn, { canRetry }: ActorInput): Promise<ActorOutput> {
  const { store } = turn;
  const { model, forced, tools } = turn.live.rendered!;
  const response = await read(turn);
  const usage = countUsage(turn, response);
  // Only a response proves that a repair was right: an error may merely have quoted its words.
  turn.models.shareRepairs(getRecentFaults(store.state));

  const isEmpty =
    !response.calls.length && isBlank(response.text) && isBlank(getBrokenText(store.state));
  if (isEmpty && canRetry && !followsEmptyResponse(store.state)) {
    throw toFault('model', new Error(EMPTY_RESPONSE), { retry: true, usage });
  }

  const toolset = turn.tools.current;
  const calls = response.calls.map((call) => {
    const name = toolset.ownName(call.name);
    const definition = tools.find((tool) => tool.name === toolset.sentName(name));
    const input = toJson(restoreProperties(call.input, definition));
    return { id: turn.live.ids.claim(call.callId), name, input };
  });
  store.dispatch({ type: 'responded', calls, usage });
  if (isEmpty) {
    store.note('The model gave an empty response.');
    const message = vscode.l10n.t('The model gave no answer. Ask again, or choose another model.');
    store.dispatch({ type: 'warned', message });
  }
  if (forced) store.dispatch({ type: 'forced' });
  if (response.hasTextCalls) {
    store.note('The model wrote a tool call as text, and it was taken as a call.');
  }
  const parts = withIds(response.thinking, model.vendor);
  if (parts.length) turn.live.thinking.set(store.state.open!.step, { model, parts });

  if (!usage.estimated) await checkForTruncation(turn, usage);
  offerGuessedTools(turn, calls);
  await validateCalls(turn);
  return { calls: calls.length };
}

async function read(turn: Turn): Promise<ResponseReader> {
  const { live, options, input } = turn;
  const { stream: parts, source } = live.response!;
  const writer = createTextWriter(turn);
  // The rest of an answer that broke off can start with anything, so it is never a call.
  const tools = isBlank(getBrokenText(turn.store.state)) ? live.rendered!.tools : [];
  const names = tools.map(({ name }) => name);
  const hidesReasoning = options.transformText || input.parent?.isSameChat;
  const onReasoning = hidesReasoning ? undefined : input.host?.onReasoning;
  const response = new ResponseReader(names, writer.add, onReasoning);
  try {
    await withStallTimeout(turn, async (resetTimer) => {
      for await (const part of parts!) {
        // Some providers ignore the token.
        if (source.token.isCancellationRequested) return;
        resetTimer();
        response.add(part);
        if (response.isLooping) throw repetitionFault(countUsage(turn, response));
      }
    });
    response.end();
  } catch (error) {
    await writer.end(true);
    // A request that gave nothing at all is taken to have cost nothing.
    const { usage, raw, calls, thinking } = response;
    const cost = usage || raw || calls[0] || thinking[0] ? countUsage(turn, response) : undefined;
    throw await modelFault(turn, error, { ...diagnose(error), usage: cost });
  }
  await writer.end(false);
  return response;
}

/** It is not retried: a model that is asked to go on from a loop stays in it. */
function repetitionFault(usage: Usage): Error {
  const advice = vscode.l10n.t(
    'The model kept repeating itself, so its response was stopped. Rephrase the question, or choose another model.',
  );
  const message = 'The response repeated one passage without end.';
  return toFault('model', new Error(advice), { message, advice, usage });
}

function countUsage({ store }: Turn, { usage, raw, calls, hasTextCalls }: ResponseReader): Usage {
  if (usage) return usage;
  const called = hasTextCalls ? [] : calls.map(({ name, input }) => name + toJson(input));
  const output = estimateTokens(raw + called.join(''));
  return { input: store.state.sent!.tokens, output, estimated: true };
}

/** Lowers the window of a model whose server has read only a part of the last two requests. */
async function checkForTruncation({ live, models, store }: Turn, usage: Usage): Promise<void> {
  const { model, prompt } = live.rendered!;
  const detector = models.memory.getFacts(model).truncation;
  const window = detector.observe({ ...usage, sent: store.state.sent!.tokens });
  if (!window || models.window <= window) return;
  // The detector had only our estimate, so count properly. Images and PDFs cannot be counted.
  const sent = await prompt.countTokens();
  const hasFiles = listFiles({ messages: prompt.messages() }).length > 0;
  if (hasFiles || sent < window * SLIGHT_SHORTFALL) return;

  const reason = `Since its server read only ${window} tokens of a longer one`;
  models.memory.remember(model, { repair: 'window', window, reason });
  store.note(
    `The server of ${model.id} read ${window} of about ${sent} tokens, so its window was lowered.`,
  );
  store.dispatch({
    type: 'warned',
    message: vscode.l10n.t(
      'The server of {0} reads only {1} tokens of a request, so the model may have missed part of this one. Requests now fit that size. To send more, raise the context length on the server.',
      model.name,
      window,
    ),
  });
}

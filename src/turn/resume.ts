import vscode = require('vscode');
import { findAnswer, getSentRequest, restoreRequest, type Answer } from './pause/answer';
import type { Progress } from './pause/checkpoint';
import { ASKS_IN_DIALOG } from './pause/dialog';
import type { TurnRecord } from '../record/format';
import { roundsBeforePause } from '../record/joinRecords';
import { spendGrants } from './state/grants';
import { inCalls } from './state/rounds';
import { getPendingCalls, type OpenCall } from './state/TurnState';
import { hash } from '../util/hash';
import { isAdHocTool, type Tool } from '../tools/tool';
import { restorePrompt } from './actors/render';
import { validateWaitingCalls } from './actors/validateCalls';
import type { Resumed, Turn, TurnInput } from './Turn';

/**
 * The input of the paused turn, if the request answers it. Otherwise the request is a new question.
 * When in doubt it is too, with a note, and so nothing that waited runs.
 */
export function resumeIfChosen(given: TurnInput): TurnInput {
  const input = ASKS_IN_DIALOG in given.request ? { ...given, canPause: false } : given;
  const request = getSentRequest(input.request);
  const answer = findAnswer(request, input.history);
  if (!answer) return input;
  const problem = 'choice' in answer ? findChangedState(answer, input) : answer.problem;
  if (problem || !('choice' in answer)) {
    const note = `The paused turn did not go on, as ${problem}. This request was taken as a new question.`;
    return { ...input, request, notes: problem ? [note] : [], warnings: sayNotRun(answer.earlier) };
  }

  const { asked, start } = answer;
  const isNew = ({ id }: vscode.ChatPromptReference): boolean =>
    !asked.references?.some((one) => one.id === id);
  return {
    ...input,
    request: restoreRequest(request, asked),
    history: input.history.slice(0, start),
    resumed: toResumed(answer, input, request.prompt),
    notes: request.references?.some(isNew) ? ['What was attached to the choice was not sent.'] : [],
  };
}

/** What keeps the turn from going on, if the states are not those that it paused with. */
function findChangedState(
  { earlier, state, progress }: Answer,
  { options: { states = [] } }: TurnInput,
): string | undefined {
  const name = earlier.paused!.state;
  const index = states.findIndex((one) => one.name === name && one.before === progress.before);
  if (index < 0) return `the state "${name}" is gone`;
  const unasked = states
    .slice(0, index)
    .find((one) => one.before === 'invokeTools' && !progress.states.includes(one.name));
  if (!unasked || !getPendingCalls(state).length) return undefined;
  return `the state "${unasked.name}" has not seen its calls`;
}

const listNames = (calls: readonly { name: string }[]): string =>
  [...new Set(calls.map(({ name }) => name))].join(', ');

function sayNotRun(earlier: TurnRecord | undefined): string[] {
  const calls = (earlier && roundsBeforePause(earlier).at(-1)?.calls) ?? [];
  const names = listNames(calls.filter(({ status }) => status === 'skipped'));
  return names
    ? [vscode.l10n.t('The earlier request was dropped, so this was not run: {0}.', names)]
    : [];
}

/** After a Retry or an old link, the turn goes on only to ask its question again. */
function toResumed(answer: Answer, { effects, options }: TurnInput, prompt: string): Resumed {
  const { choice, earlier, progress, question } = answer;
  // Checkpoints of earlier releases have no keys. A Retry sends the same prompt, to the same pause.
  const pause = `${earlier.paused!.checkpoint.split(' ', 1)[0]} ${earlier.transitions.at(-1)!.at}`;
  let state = inCalls(answer.state, (call) =>
    call.end || call.runKey ? call : { ...call, runKey: `${pause} ${call.id} ${hash(prompt)}` },
  );
  const hasRun = ({ runKey }: OpenCall): boolean =>
    !!runKey && !!effects.runLog?.has(runKey, options.states);
  const ran = listNames(getPendingCalls(state).filter(hasRun));
  state = inCalls(state, (call) =>
    hasRun(call) ? { ...spendGrants(call), runKey: undefined } : call,
  );

  const reason = ran
    ? vscode.l10n.t('This has already run once: {0}. If you allow it, it runs again.', ran)
    : answer.isOldLink && vscode.l10n.t('That link is for an earlier question. This one is open.');
  const askAgain = reason
    ? { ...question, reason, message: earlier.rounds.at(-1)!.text }
    : undefined;
  return { choice, earlier, state, progress, askAgain };
}

/** How to find again the model and the tools that states have chosen. A name alone may be another's. */
export function chosenIn({
  store,
  models,
  tools,
  options,
}: Turn): Pick<Progress, 'model' | 'tools'> {
  const { decisions } = store.state;
  const [model, toolset] = [models.current, tools.current];
  const findSource = (tool: Tool): 'options' | 'host' | 'state' =>
    options.tools?.includes(tool) ? 'options' : isAdHocTool(tool) ? 'state' : 'host';
  return {
    model: decisions.some((one) => one.model) ? { vendor: model.vendor, id: model.id } : undefined,
    tools: decisions.some((one) => one.tools)
      ? toolset.tools.map((tool) => [tool.name, findSource(tool)])
      : undefined,
  };
}

/** Brings back what is live: the model and the tools that states had chosen, and the prompt. */
export async function restore(turn: Turn): Promise<void> {
  const { tools, model: chosen } = turn.resumed!.progress;
  if (tools) {
    const known = { options: turn.options.tools ?? [], host: vscode.lm.tools, state: [] as Tool[] };
    turn.tools.use(
      tools.flatMap(([name, source]) => known[source].find((tool) => tool.name === name) ?? []),
    );
    const gone = tools.map(([name]) => name).filter((name) => !turn.tools.current.get(name));
    if (gone.length) {
      turn.store.note(
        `Tools that a state had chosen are gone after the pause: ${gone.join(', ')}.`,
      );
    }
  }
  if (
    chosen &&
    (chosen.id !== turn.models.current.id || chosen.vendor !== turn.models.current.vendor)
  ) {
    const [model] = await Promise.resolve(vscode.lm.selectChatModels(chosen)).catch(() => []);
    if (model) turn.models.use(model);
    else {
      turn.store.note(
        `The model ${chosen.id} is gone after the pause, so ${turn.models.current.id} goes on.`,
      );
    }
  }
  await restorePrompt(turn);
  await validateWaitingCalls(turn);
}

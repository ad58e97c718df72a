import vscode = require('vscode');
import type { ActorOutput } from '../../../machines/context';
import { findModel } from '../../providers/ownModels';
import { APPROVAL_STORE } from '../../states/defineState';
import { describeEarlierRuns } from '../../tools/showCall';
import type { Tool } from '../../tools/tool';
import { chatApi } from '../../util/chatApi';
import { ABOUT_CALLS, SKIP } from '../../states/choices';
import { getPendingCalls } from '../state/TurnState';
import type { Turn } from '../Turn';
import { applyDecision } from './decision';
import { restorePrompt } from './render';
import { validateWaitingCalls } from './validateCalls';

/** The `$resume` state: takes up a turn that paused, or that goes on after Continue or Retry. */
export async function resume(turn: Turn): Promise<ActorOutput> {
  const { store, options } = turn;
  const { resumed } = turn.input;
  if (!resumed) {
    const end = vscode.l10n.t('Already answered. That question is no longer open.');
    store.dispatch({ type: 'decided', decision: { state: '$resume', end }, at: Date.now() });
    return { end: true };
  }
  await restoreModelAndTools(turn);
  const { earlier, choice, question, hasNewRuns, isOldLink } = resumed;
  const state = options.states?.find(({ name }) => name === earlier.paused?.state);
  if (!state) {
    return { goto: earlier.transitions.some(({ to }) => to === 'request') ? 'rerender' : 'render' };
  }
  await restorePrompt(turn);
  await validateWaitingCalls(turn);

  const warn = (message: string): void => store.dispatch({ type: 'warned', message });
  if (isOldLink) warn(vscode.l10n.t('That link is for an earlier question. This one is open.'));
  // An answer that was given before the calls ran is not one to the question of running them again.
  const isApproval = APPROVAL_STORE in state;
  const isOutdated =
    hasNewRuns && state.before === 'invokeTools' && !(isApproval && choice.startsWith(SKIP));
  const asksAgain = isOutdated || isOldLink || resumed.isGoOn;
  if (isApproval || !asksAgain) {
    // `approveTools` asks again by itself after an empty choice.
    turn.live.choice = asksAgain ? '' : choice;
    return { goto: state.name };
  }
  for (const { name, earlierRuns } of getPendingCalls(store.state)) {
    if (earlierRuns) warn(describeEarlierRuns(earlierRuns, name));
  }
  const { choices, text, takesReason } = question!;
  const pause = { message: earlier.rounds.at(-1)!.text, choices, text };
  const about = takesReason && { [ABOUT_CALLS]: { calls: [] } };
  return applyDecision(turn, state, { pause: { ...pause, ...about } });
}

/** Finds again the model and the tools that states had chosen. */
async function restoreModelAndTools({ input, options, store, tools, models }: Turn): Promise<void> {
  const { tools: names, model: chosen } = input.resumed!.progress;
  if (names) {
    const known = { options: options.tools ?? [], host: chatApi.lm.tools, state: [] as Tool[] };
    tools.use(names.flatMap(([name, from]) => known[from].find((one) => one.name === name) ?? []));
    const gone = names.map(([name]) => name).filter((name) => !tools.current.get(name));
    if (gone.length) {
      store.note(`Tools that a state had chosen are gone after the pause: ${gone.join(', ')}.`);
    }
  }
  const { id, vendor } = models.current;
  if (!chosen || (chosen.id === id && (chosen.vendor ?? vendor) === vendor)) return;
  const model = await findModel(chosen);
  if (model) return void (models.current = model);
  store.note(`The model ${chosen.id} is gone after the pause, so ${id} goes on.`);
  const message = vscode.l10n.t('{0} is no longer there, so {1} goes on.', chosen.id, id);
  store.dispatch({ type: 'warned', message });
}

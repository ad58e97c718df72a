import vscode = require('vscode');
import type { ActorOutput } from '../../../machines/context';
import { confirmInDialog, fingerprint, toShownCall, type ShownCall } from '../../tools/showCall';
import type { CallTraits } from '../../tools/traits';
import { parseObject } from '../../util/json';
import { ABOUT_CALLS, ALLOW, SKIP, translateChoice, type Pause } from '../../states/choices';
import { askInDialog } from '../pause/dialog';
import { getCall } from '../state/TurnState';
import type { Turn } from '../Turn';

/** The `$ask` state: waits for a person's answer while the response stays open. */
export function ask(turn: Turn): Promise<ActorOutput> {
  const question = turn.live.question!;
  return 'pause' in question
    ? askForState(turn, question.state, question.pause)
    : askAboutCall(turn, question.index, question.traits);
}

/** The state runs again with the answer. */
async function askForState(turn: Turn, state: string, pause: Pause): Promise<ActorOutput> {
  const [call] = pause[ABOUT_CALLS]?.calls ?? [];
  turn.live.choice = call ? await confirm(turn, call, pause.choices!) : await askInDialog(pause);
  if (turn.live.choice !== undefined) return { goto: state };
  const decision = { state, end: vscode.l10n.t('The question was dismissed.') };
  turn.store.dispatch({ type: 'decided', decision, at: Date.now() });
  return { end: true };
}

/** If the call's description changes while the person reads, it gets no grant, and is asked again. */
async function askAboutCall(turn: Turn, index: number, traits: CallTraits): Promise<ActorOutput> {
  const call = getCall(turn.store.state.open!, index);
  const describe = () => toShownCall({ ...call, input: parseObject(call.input) }, traits);
  const shown = await describe();
  const recorded = turn.input.effects.wasAllowed?.(call.id);
  if (!(recorded ?? (await confirm(turn, shown, [ALLOW, SKIP])) === ALLOW)) {
    const end = { status: 'declined', result: 'The user declined this call.' } as const;
    turn.store.dispatch({ type: 'callEnded', call: index, end, at: Date.now() });
  } else if (fingerprint(await describe()) === fingerprint(shown)) {
    turn.store.dispatch({ type: 'confirmed', call: index });
  }
  return {};
}

/** Asks on the call's card if the host has such, and else in a dialog. No answer counts as Skip. */
async function confirm(turn: Turn, call: ShownCall, choices: readonly string[]): Promise<string> {
  turn.signal.throwIfAborted();
  if (turn.cards?.canConfirm) return (await turn.cards.confirm(call, choices, turn.token)) ?? SKIP;
  // A dialog has a Cancel button of its own.
  const allowing = choices.filter((choice) => choice !== SKIP);
  const pressed = await confirmInDialog(call, allowing.map(translateChoice));
  return allowing.find((choice) => translateChoice(choice) === pressed) ?? SKIP;
}

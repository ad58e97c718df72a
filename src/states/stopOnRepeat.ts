import vscode = require('vscode');
import { identifyCall } from '../tools/identifyCall';
import { atLeast, checkOptions } from '../util/rules';
import { defineState, type CustomState, type TurnView } from './defineState';

/** The options of {@link stopOnRepeat}. */
interface StopOnRepeatOptions {
  /** How many identical rounds in a row end the turn. Default: 3. */
  times?: number;
  /** The markdown that the user is shown. Default: a sentence that says why the turn stopped. */
  message?: string;
  /** The name of the state. Default: `stopOnRepeat`. */
  name?: string;
}

/**
 * A state that ends the turn when the model keeps making the same calls, and getting the same
 * results. Polling, whose results change, goes on.
 *
 * @example
 * const states = [stopOnRepeat({ times: 3 })];
 */
export function stopOnRepeat(options: StopOnRepeatOptions = {}): CustomState<never> {
  checkOptions('stopOnRepeat', options, { times: atLeast(2) });
  const { times = 3, message, name = 'stopOnRepeat' } = options;

  return defineState({
    name,
    before: 'rerender',
    when: ({ rounds, results }) =>
      results.length > 0 &&
      rounds.length >= times &&
      new Set(rounds.slice(-times).map(signature)).size === 1,
    run: () => ({
      end:
        message ??
        vscode.l10n.t('I stopped, because the same tool calls kept giving the same results.'),
    }),
  });
}

/** The same for two rounds that differ only in the order of their calls, or of their keys. */
function signature({ calls }: TurnView['rounds'][number]): string {
  return JSON.stringify(calls.map((call) => identifyCall(call) + call.result).sort());
}

import type { Actor, TurnWork } from '../../machines/context';
import { CustomStateWork } from './custom';
import { recordFault } from './faults';
import { invokeTools } from './invokeTools';
import { render } from './render';
import { request } from './request';
import { stream } from './stream';
import type { Turn } from './Turn';

const BUILT_IN = { render, request, stream, invokeTools, rerender: render };

/**
 * Connects the chart to the actors of its states.
 *
 * @param ready No state starts before what this returns has resolved.
 */
export function workOf(turn: Turn, ready: () => Promise<unknown> | undefined): TurnWork {
  const guarded =
    (actor: Actor): Actor =>
    async (input) => {
      try {
        await ready();
        turn.signal.throwIfAborted();
        return await actor(input);
      } catch (thrown) {
        throw recordFault(turn, thrown);
      }
    };

  const actors: Record<string, Actor> = {};
  for (const [name, actor] of Object.entries(BUILT_IN)) {
    actors[name] = guarded((input) => actor(turn, input));
  }
  const custom = new Map<string, CustomStateWork>();
  for (const state of turn.options.states ?? []) {
    const work = new CustomStateWork(state, turn);
    custom.set(state.name, work);
    actors[state.name] = (input) => guarded(work.enter())(input);
  }
  return {
    actors,
    applies: (state) => custom.get(state)!.applies(),
    passBy: (state) => turn.journal.append({ type: 'passedBy', state }),
  };
}

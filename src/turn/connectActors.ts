import type { ActorInput, ActorOutput, TurnWork } from '../../machines/context';
import { CustomStateWork } from './actors/custom';
import { recordFault } from './actors/faults';
import { invokeTools } from './actors/invokeTools';
import { render } from './actors/render';
import { request } from './actors/request';
import { stream } from './actors/stream';
import type { Turn } from './Turn';

type Actor = (turn: Turn, input: ActorInput) => Promise<ActorOutput | void>;

const BUILT_IN: Record<string, Actor> = { render, request, stream, invokeTools, rerender: render };

/**
 * Connects the chart to the actors of its states.
 *
 * @param ready No state starts before this has resolved.
 */
export function connectActors(turn: Turn, ready?: Promise<unknown>): Omit<TurnWork, 'enter'> {
  const custom = new Map(
    turn.options.states?.map((state) => [state.name, new CustomStateWork(state, turn)]),
  );
  return {
    async run(state, input) {
      const actor = custom.get(state)?.enter() ?? BUILT_IN[state]!;
      try {
        await ready;
        turn.signal.throwIfAborted();
        return await actor(turn, input);
      } catch (thrown) {
        throw recordFault(turn, thrown);
      }
    },
    applies: (state) => custom.get(state)!.applies(),
    passBy: (state) => turn.store.dispatchEvenIfStopped({ type: 'passedBy', state }),
  };
}

import { RUN_STORE } from '../turn/pause/RunLog';
import { BOOLEAN, check, FUNCTION, withMethod } from '../util/rules';
import { askInChat } from './approval/askInChat';
import { askOneByOne } from './approval/askOneByOne';
import { readKept, type ApproveToolsOptions } from './approval/question';
import { defineState, type CustomState, type TurnCall } from './defineState';

/**
 * A state that asks the user before tools run, ad hoc ones and those of sub-agents too. An approval
 * holds for one run, with exactly the input that was shown.
 *
 * @example
 * const states = [approveTools({ tools: ['write_file'], ask: 'chat', remember: true })];
 */
export function approveTools(options: ApproveToolsOptions = {}): CustomState<never> {
  checkOptions(options);
  const { tools = (call) => call.needsApproval !== false, ask, name = 'approveTools' } = options;
  const needsApproval = (call: TurnCall): boolean =>
    (typeof tools === 'function' ? tools(call) : tools.includes(call.name)) ||
    (!!call.needsApproval && !call.allowed);

  const state = defineState({
    name,
    before: 'invokeTools',
    approves: tools,
    when: (turn) => turn.pendingCalls.some(needsApproval),
    run(input) {
      // A call that cannot run is no question for the user. Without `allow`, it never will.
      const calls = input.turn.pendingCalls.filter((call) => !call.problem && needsApproval(call));
      const asking = { calls, input, options, kept: readKept(input.turn.data, options) };
      return ask === 'chat' && input.canPause ? askInChat(asking) : askOneByOne(asking);
    },
  });
  return options.store ? Object.assign(state, { [RUN_STORE]: options.store }) : state;
}

function checkOptions({ tools = [], ask = 'chat', ...rest }: ApproveToolsOptions): void {
  if (typeof tools !== 'function' && !Array.isArray(tools)) {
    throw new TypeError('approveTools: "tools" must be an array of names, or a function.');
  }
  if (ask !== 'chat' && typeof ask !== 'function') {
    throw new TypeError('approveTools: "ask" must be "chat", or a function.');
  }
  const { describe, remember = false, each = false, store } = rest;
  if (describe) check('approveTools: "describe"', describe, FUNCTION);
  check('approveTools: "remember"', remember, BOOLEAN);
  check('approveTools: "each"', each, BOOLEAN);
  if (store) check('approveTools: "store"', store, [withMethod('update'), 'a Memento']);
}

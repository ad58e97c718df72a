import { ALLOW, ALLOW_FOR_CHAT, translateChoice } from '../../turn/pause/choices';
import { isObject } from '../../util/json';
import { confirmInDialog } from '../../tools/approval';
import type { Decision, TurnCall } from '../defineState';
import { REFUSED, toConfirm, type Asking } from './question';

/** Asks in dialogs, or with the author's function. */
export async function askOneByOne(asking: Asking): Promise<Decision> {
  const { calls, input, options, kept } = asking;
  const always = new Set(kept.always);
  const askInDialog = async (call: TurnCall): Promise<boolean> => {
    const buttons = [ALLOW, ...(options.remember ? [ALLOW_FOR_CHAT] : [])].map(translateChoice);
    const pressed = await confirmInDialog(await toConfirm(call, asking), buttons);
    if (pressed && pressed === buttons[1]) always.add(call.name);
    return !!pressed;
  };
  const ask = typeof options.ask === 'function' ? options.ask : askInDialog;

  const allow: string[] = [];
  const reject: Record<string, string> = {};
  let edit: Record<string, object> | undefined;
  for (const call of calls) {
    if (input.signal.aborted) break;
    const answer: unknown = always.has(call.name) || (await ask(call, input));
    const edited = isObject(answer) && isObject(answer.input) && answer.input;
    if (edited) edit = { ...edit, [call.id]: edited };
    if (answer === true || edited) allow.push(call.id);
    else reject[call.id] = (typeof answer === 'string' && answer) || REFUSED;
  }
  const data = always.size > kept.always.length ? { always: [...always] } : undefined;
  return { allow, reject, edit, data };
}

// What both ways of asking for approval are given.
import type * as vscode from 'vscode';
import { isObject } from '../../util/json';
import type { CallToConfirm } from '../../tools/approval';
import { getCallTraits, type CallDescription } from '../../tools/traits';
import type { StateInput, TurnCall } from '../defineState';

/** `true` approves, `false` or a reason refuses, and an object approves with other input. */
type Answer =
  | boolean
  | string
  | {
      /** What to run the call with. It is checked like the model's. */
      input: object;
    };
/** Asks about one call. */
type Ask = (call: TurnCall, input: StateInput) => Answer | PromiseLike<Answer>;
/** Says what to show with one call. */
type Describe = (
  call: TurnCall,
) => CallDescription | undefined | PromiseLike<CallDescription | undefined>;

/** The options of `approveTools`. */
export interface ApproveToolsOptions {
  /**
   * The names of the tools that need approval, or a test of each call. A call whose tool says
   * `needsApproval` needs it in any case, so `[]` leaves it to the tools. Default: all calls,
   * except those for which the tool's own `needsApproval` is false. A name that no tool has gets
   * a warning, and a tool with nearly that name is asked about. Another extension's tool that has
   * its own confirmation is then asked about twice.
   */
  tools?: readonly string[] | ((call: TurnCall) => boolean);
  /**
   * `chat` pauses the turn, and asks in the chat, where `Skip: a reason` gives the model that reason.
   * A function asks about one call: `true` approves it, `{ input }` approves it with that input, and
   * a string refuses it with that reason. Default: a modal dialog, as also where no chat can wait.
   */
  ask?: 'chat' | Ask;
  /**
   * What to show with a call: a line of plain text, such as what it would overwrite, or code. If it
   * has changed by the time of Allow, the user is asked again. Default: the tool's own `describe`.
   */
  describe?: Describe;
  /**
   * Adds the choice "Allow for this chat", after which calls of the same tool run with no question
   * for the rest of that chat, whatever their input. Default: false.
   */
  remember?: boolean;
  /** In the chat, asks about one call at a time. They run after the last answer. Default: false. */
  each?: boolean;
  /**
   * Such as `context.workspaceState`. VS Code's Retry repeats an Allow, and the turn asks again if it
   * knows that the call has run. With a store it knows that after a reload too. Only random ids are
   * stored, 2,000 at most.
   */
  store?: vscode.Memento;
  /** The name of the state. Default: `approveTools`. */
  name?: string;
}

/** What the state keeps in the record. A fingerprint stands for a call as it was shown. */
export interface Kept {
  /** The tools that are allowed for this chat. */
  always: string[];
  /** The fingerprints of the calls in the open question, and of those allowed just before it. */
  shown: number[];
  allowed: number[];
  /** The ids of the calls in the open question. */
  ids: string[];
}

/** What asking about some calls needs. */
export interface Asking {
  calls: TurnCall[];
  input: StateInput;
  options: ApproveToolsOptions;
  kept: Kept;
}

export const REFUSED = 'The user did not allow it.';

export function readKept(data: unknown, { remember }: ApproveToolsOptions): Kept {
  const list = <T>(key: keyof Kept): T[] =>
    isObject(data) && Array.isArray(data[key]) ? (data[key] as T[]) : [];
  return {
    always: remember ? list('always') : [],
    // Earlier releases kept only this list.
    shown: Array.isArray(data) ? (data as number[]) : list('shown'),
    allowed: list('allowed'),
    ids: list('ids'),
  };
}

export async function toConfirm(
  call: TurnCall,
  { input, options }: Asking,
): Promise<CallToConfirm> {
  const tool = input.turn.tools.find(({ name }) => name === call.name);
  const traits = tool && (await getCallTraits(tool, structuredClone(call.input)));
  const describe = async () => (await options.describe?.(call)) ?? traits?.describe();
  return { name: call.name, input: call.input, title: traits?.title, describe };
}

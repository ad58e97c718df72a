import type * as vscode from 'vscode';
import type { Tool } from '../../tools/tool';
import { FINAL_ANSWER, FIND_TOOLS, MAX_TOOLS, READ_MORE } from '../../tools/Toolset';
import type { TurnStore } from '../../state/TurnStore';
import type { TurnModels } from '../services/TurnModels';
import type { TurnTools } from '../services/TurnTools';
import type { TurnPrompt } from '../../prompt/TurnPrompt';

export interface OfferDeps {
  store: TurnStore;
  models: TurnModels;
  tools: TurnTools;
  prompt: TurnPrompt;
}

type Definitions = readonly vscode.LanguageModelChatTool[];

/** Tools that take more of the window than this are found by search. So many also fill this. */
const TOOLS_SHARE = 1 / 2;
/** Beside those that were found, the author's first tools stay on offer, up to these limits. */
const FIRST_SHARE = 1 / 4;
const MAX_FIRST = 64;
/** The one tool that was found last is offered even if it takes this much. */
const SINGLE_SHARE = 3 / 4;
/** Tools that cost less than this would cost no less behind `find_tools`. */
const MIN_SEARCHED_TOKENS = 300;

const latest = new WeakMap<OfferDeps, { from: unknown[]; tools: Definitions }>();

/** The tools that the next request offers. It is the same array for as long as nothing changes. */
export async function offeredTools(turn: OfferDeps, readMore: boolean): Promise<Definitions> {
  const from = [
    turn.tools.current,
    turn.models.current,
    turn.models.window,
    turn.store.state.found,
    readMore,
  ];
  const known = latest.get(turn);
  if (known?.from.every((value, index) => value === from[index])) return known.tools;
  const tools = definitionsOf(turn, await choose(turn, readMore));
  latest.set(turn, { from, tools });
  return tools;
}

const definitionsOf = (turn: OfferDeps, tools: readonly Tool[]): Definitions =>
  tools.map((tool) => turn.tools.current.define(tool, turn.models.current));

const costOf = (turn: OfferDeps, tools: readonly Tool[], limit: number): Promise<number> =>
  turn.prompt.toolTokens(definitionsOf(turn, tools), turn.models.current, limit);

async function choose(turn: OfferDeps, readMore: boolean): Promise<Tool[]> {
  const toolset = turn.tools.current;
  const { window } = turn.models;
  const builtIn = (name: string): Tool[] => (toolset.has(name) ? [toolset.get(name)!] : []);
  const last = [...builtIn(FINAL_ANSWER), ...(readMore ? builtIn(READ_MORE) : [])];
  const all = [...toolset.tools, ...last];
  if (!toolset.has(FIND_TOOLS)) return all.slice(0, MAX_TOOLS);
  const limit = Math.max(window * TOOLS_SHARE, MIN_SEARCHED_TOKENS);
  const fits = all.length <= MAX_TOOLS && (await costOf(turn, toolset.tools, limit)) <= limit;
  if (fits) return all;

  const found = turn.store.state.found.length ? [] : turn.tools.sources.foundEarlier;
  const names = [
    ...turn.store.state.found,
    ...turn.tools.sources.references.forced,
    ...turn.tools.sources.references.sets.flat(),
    ...found,
  ];
  const wanted = [...new Set(names)].flatMap((name) => toolset.get(name) ?? []);
  const slots = MAX_TOOLS - last.length - 1;
  let kept = await within(turn, wanted.slice(0, slots), window * TOOLS_SHARE);
  if (!kept.length) kept = await within(turn, wanted.slice(0, 1), window * SINGLE_SHARE);
  const room = Math.min(window * FIRST_SHARE, window * TOOLS_SHARE - (await costOf(turn, kept, 0)));
  const first = await within(
    turn,
    toolset.tools.slice(0, Math.min(MAX_FIRST, slots - kept.length)),
    room,
  );

  turn.store.note(
    `Of the ${toolset.tools.length} tools, the model had to find some with ${FIND_TOOLS}.`,
  );
  // The author's order keeps the start of the request the same from turn to turn.
  const chosen = new Set([...first, ...kept]);
  return [...toolset.tools.filter((tool) => chosen.has(tool)), ...builtIn(FIND_TOOLS), ...last];
}

/** As many of the first tools as fit, found in a few steps. */
async function within(turn: OfferDeps, tools: Tool[], limit: number): Promise<Tool[]> {
  for (let cost; tools.length && (cost = await costOf(turn, tools, limit)) > limit;) {
    const share = Math.min(Math.max(limit / cost, 1 / 2), 9 / 10);
    tools = tools.slice(0, Math.floor(tools.length * share));
  }
  return tools;
}

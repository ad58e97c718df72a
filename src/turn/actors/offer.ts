import type * as vscode from 'vscode';
import { SHARES } from '../../prompt/planner/shares';
import type { Tool } from '../../tools/tool';
import { FINAL_ANSWER, FIND_TOOLS, MAX_TOOLS, READ_MORE } from '../../tools/Toolset';
import type { Turn } from '../Turn';

type Definitions = readonly vscode.LanguageModelChatTool[];

/** How many of the author's first tools stay on offer, beside those that were found. */
const MAX_FIRST = 64;
/** Hiding tools that cost less than this saves nothing, since `find_tools` has a definition too. */
const MIN_SEARCHED_TOKENS = 300;

const cache = new WeakMap<Turn, { inputs: unknown[]; lists: Map<boolean, Definitions> }>();

/** The tools that the next request offers. It is the same array for as long as nothing changes. */
export async function offerTools(turn: Turn, readMore: boolean): Promise<Definitions> {
  const { tools, models, store } = turn;
  const inputs = [tools.current, models.current, models.window, store.state.found];
  if (!cache.get(turn)?.inputs.every((value, index) => value === inputs[index])) {
    cache.set(turn, { inputs, lists: new Map() });
  }
  const { lists } = cache.get(turn)!;
  const list = lists.get(readMore) ?? defineTools(turn, await chooseTools(turn, readMore));
  lists.set(readMore, list);
  return list;
}

const defineTools = ({ tools, models }: Turn, some: readonly Tool[]): Definitions =>
  some.map((tool) => tools.current.define(tool, models.current));

const countTools = (turn: Turn, tools: readonly Tool[], limit: number): Promise<number> =>
  turn.prompt.toolTokens(defineTools(turn, tools), turn.models.current, limit);

async function chooseTools(turn: Turn, readMore: boolean): Promise<Tool[]> {
  const { current: toolset, references, foundEarlier } = turn.tools;
  const { window } = turn.models;
  const builtIn = (name: string): Tool[] => (toolset.isBuiltIn(name) ? [toolset.get(name)!] : []);
  const trailing = [...builtIn(FINAL_ANSWER), ...(readMore ? builtIn(READ_MORE) : [])];
  const all = [...toolset.tools, ...trailing];
  if (!toolset.isBuiltIn(FIND_TOOLS)) return all.slice(0, MAX_TOOLS);
  const share = window * SHARES.tools;
  const limit = Math.max(share, MIN_SEARCHED_TOKENS);
  const fits = all.length <= MAX_TOOLS && (await countTools(turn, toolset.tools, limit)) <= limit;
  if (fits) return all;

  // Too many to offer. Those that were found or named come first, then the author's first ones.
  const { found } = turn.store.state;
  const { forced, sets } = references;
  const names = [...found, ...forced, ...sets.flat(), ...(found.length ? [] : foundEarlier)];
  const wanted = [...new Set(names)].flatMap((name) => toolset.get(name) ?? []);
  const slots = MAX_TOOLS - trailing.length - 1;
  let kept = await takeWithin(turn, wanted.slice(0, slots), share);
  if (!kept.length) kept = await takeWithin(turn, wanted.slice(0, 1), window * SHARES.singleTool);
  const room = Math.min(window * SHARES.firstTools, share - (await countTools(turn, kept, 0)));
  const candidates = toolset.tools.slice(0, Math.min(MAX_FIRST, slots - kept.length));
  const chosen = new Set([...(await takeWithin(turn, candidates, room)), ...kept]);

  turn.store.note(
    `Of the ${toolset.tools.length} tools, the model had to find some with ${FIND_TOOLS}.`,
  );
  // The author's order keeps the start of the request the same from turn to turn.
  return [...toolset.tools.filter((tool) => chosen.has(tool)), ...builtIn(FIND_TOOLS), ...trailing];
}

/** As many of the first tools as fit, found in a few steps. */
async function takeWithin(turn: Turn, tools: Tool[], limit: number): Promise<Tool[]> {
  while (tools.length) {
    const cost = await countTools(turn, tools, limit);
    if (cost <= limit) break;
    const share = Math.min(Math.max(limit / cost, 1 / 2), 9 / 10);
    tools = tools.slice(0, Math.floor(tools.length * share));
  }
  return tools;
}

/** A tool that the model called without finding it first is offered from now on. */
export function offerGuessedTools(turn: Turn, calls: readonly { name: string }[]): void {
  const toolset = turn.tools.current;
  const { offered } = turn.live.rendered!;
  const isOffered = (name: string) => offered.some((tool) => tool.name === toolset.sentName(name));
  if (!toolset.isBuiltIn(FIND_TOOLS) || !isOffered(FIND_TOOLS)) return;
  const called = new Set(calls.map(({ name }) => name));
  const guessed = [...called].filter((name) => !isOffered(name) && toolset.get(name));
  if (guessed.length) turn.tools.offerFound(guessed.filter((name) => !toolset.isBuiltIn(name)));
}

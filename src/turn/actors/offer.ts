import type * as vscode from 'vscode';
import { SHARES } from '../../prompt/planner/shares';
import type { Tool } from '../../tools/tool';
import { FINAL_ANSWER, FIND_TOOLS, MAX_TOOLS, READ_MORE } from '../../tools/Toolset';
import type { Turn } from '../Turn';

type Definitions = readonly vscode.LanguageModelChatTool[];

/** How many of the author's first tools stay on offer, beside those that were found. */
const MAX_FIRST = 64;
/** Tools that cost less than this would cost no less behind `find_tools`. */
const MIN_SEARCHED_TOKENS = 300;

const latest = new WeakMap<Turn, { inputs: unknown[]; lists: Map<boolean, Definitions> }>();

/** The tools that the next request offers. It is the same array for as long as nothing changes. */
export async function offerTools(turn: Turn, readMore: boolean): Promise<Definitions> {
  const { tools, models, store } = turn;
  const inputs = [tools.current, models.current, models.window, store.state.found];
  if (!latest.get(turn)?.inputs.every((value, index) => value === inputs[index])) {
    latest.set(turn, { inputs, lists: new Map() });
  }
  const { lists } = latest.get(turn)!;
  if (!lists.has(readMore))
    lists.set(readMore, defineTools(turn, await chooseTools(turn, readMore)));
  return lists.get(readMore)!;
}

const defineTools = ({ tools, models }: Turn, some: readonly Tool[]): Definitions =>
  some.map((tool) => tools.current.define(tool, models.current));

const countTools = (turn: Turn, tools: readonly Tool[], limit: number): Promise<number> =>
  turn.prompt.toolTokens(defineTools(turn, tools), turn.models.current, limit);

async function chooseTools(turn: Turn, readMore: boolean): Promise<Tool[]> {
  const { current: toolset, sources } = turn.tools;
  const { window } = turn.models;
  const builtIn = (name: string): Tool[] => (toolset.isBuiltIn(name) ? [toolset.get(name)!] : []);
  const last = [...builtIn(FINAL_ANSWER), ...(readMore ? builtIn(READ_MORE) : [])];
  const all = [...toolset.tools, ...last];
  if (!toolset.isBuiltIn(FIND_TOOLS)) return all.slice(0, MAX_TOOLS);
  const share = window * SHARES.tools;
  const limit = Math.max(share, MIN_SEARCHED_TOKENS);
  const fits = all.length <= MAX_TOOLS && (await countTools(turn, toolset.tools, limit)) <= limit;
  if (fits) return all;

  const { found } = turn.store.state;
  const { forced, sets } = sources.references;
  const names = [
    ...found,
    ...forced,
    ...sets.flat(),
    ...(found.length ? [] : sources.foundEarlier),
  ];
  const wanted = [...new Set(names)].flatMap((name) => toolset.get(name) ?? []);
  const slots = MAX_TOOLS - last.length - 1;
  let kept = await takeWithin(turn, wanted.slice(0, slots), share);
  if (!kept.length) kept = await takeWithin(turn, wanted.slice(0, 1), window * SHARES.singleTool);
  const room = Math.min(window * SHARES.firstTools, share - (await countTools(turn, kept, 0)));
  const candidates = toolset.tools.slice(0, Math.min(MAX_FIRST, slots - kept.length));
  const chosen = new Set([...(await takeWithin(turn, candidates, room)), ...kept]);

  turn.store.note(
    `Of the ${toolset.tools.length} tools, the model had to find some with ${FIND_TOOLS}.`,
  );
  // The author's order keeps the start of the request the same from turn to turn.
  return [...toolset.tools.filter((tool) => chosen.has(tool)), ...builtIn(FIND_TOOLS), ...last];
}

/** As many of the first tools as fit, found in a few steps. */
async function takeWithin(turn: Turn, tools: Tool[], limit: number): Promise<Tool[]> {
  for (let cost; tools.length && (cost = await countTools(turn, tools, limit)) > limit;) {
    const share = Math.min(Math.max(limit / cost, 1 / 2), 9 / 10);
    tools = tools.slice(0, Math.floor(tools.length * share));
  }
  return tools;
}

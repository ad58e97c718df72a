import type * as vscode from 'vscode';
import { SHARES } from '../../prompt/planner/shares';
import type { TurnPrompt } from '../../prompt/TurnPrompt';
import type { TurnStore } from '../state/TurnStore';
import type { Tool } from '../../tools/tool';
import { FINAL_ANSWER, FIND_TOOLS, MAX_TOOLS, READ_MORE } from '../../tools/Toolset';
import type { TurnModels } from '../services/TurnModels';
import type { TurnTools } from '../services/TurnTools';

export interface OfferDeps {
  store: TurnStore;
  models: TurnModels;
  tools: TurnTools;
  prompt: TurnPrompt;
}

type Definitions = readonly vscode.LanguageModelChatTool[];

/** How many of the author's first tools stay on offer, beside those that were found. */
const MAX_FIRST = 64;
/** Tools that cost less than this would cost no less behind `find_tools`. */
const MIN_SEARCHED_TOKENS = 300;

const latest = new WeakMap<OfferDeps, { inputs: unknown[]; lists: Map<boolean, Definitions> }>();

/** The tools that the next request offers. It is the same array for as long as nothing changes. */
export async function offerTools(deps: OfferDeps, readMore: boolean): Promise<Definitions> {
  const { tools, models, store } = deps;
  const inputs = [tools.current, models.current, models.window, store.state.found];
  if (!latest.get(deps)?.inputs.every((value, index) => value === inputs[index])) {
    latest.set(deps, { inputs, lists: new Map() });
  }
  const { lists } = latest.get(deps)!;
  if (!lists.has(readMore))
    lists.set(readMore, defineTools(deps, await chooseTools(deps, readMore)));
  return lists.get(readMore)!;
}

const defineTools = ({ tools, models }: OfferDeps, some: readonly Tool[]): Definitions =>
  some.map((tool) => tools.current.define(tool, models.current));

const countTools = (deps: OfferDeps, tools: readonly Tool[], limit: number): Promise<number> =>
  deps.prompt.toolTokens(defineTools(deps, tools), deps.models.current, limit);

async function chooseTools(deps: OfferDeps, readMore: boolean): Promise<Tool[]> {
  const { current: toolset, sources } = deps.tools;
  const { window } = deps.models;
  const builtIn = (name: string): Tool[] => (toolset.isBuiltIn(name) ? [toolset.get(name)!] : []);
  const last = [...builtIn(FINAL_ANSWER), ...(readMore ? builtIn(READ_MORE) : [])];
  const all = [...toolset.tools, ...last];
  if (!toolset.isBuiltIn(FIND_TOOLS)) return all.slice(0, MAX_TOOLS);
  const share = window * SHARES.tools;
  const limit = Math.max(share, MIN_SEARCHED_TOKENS);
  const fits = all.length <= MAX_TOOLS && (await countTools(deps, toolset.tools, limit)) <= limit;
  if (fits) return all;

  const { found } = deps.store.state;
  const { forced, sets } = sources.references;
  const names = [
    ...found,
    ...forced,
    ...sets.flat(),
    ...(found.length ? [] : sources.foundEarlier),
  ];
  const wanted = [...new Set(names)].flatMap((name) => toolset.get(name) ?? []);
  const slots = MAX_TOOLS - last.length - 1;
  let kept = await takeWithin(deps, wanted.slice(0, slots), share);
  if (!kept.length) kept = await takeWithin(deps, wanted.slice(0, 1), window * SHARES.singleTool);
  const room = Math.min(window * SHARES.firstTools, share - (await countTools(deps, kept, 0)));
  const candidates = toolset.tools.slice(0, Math.min(MAX_FIRST, slots - kept.length));
  const chosen = new Set([...(await takeWithin(deps, candidates, room)), ...kept]);

  deps.store.note(
    `Of the ${toolset.tools.length} tools, the model had to find some with ${FIND_TOOLS}.`,
  );
  // The author's order keeps the start of the request the same from turn to turn.
  return [...toolset.tools.filter((tool) => chosen.has(tool)), ...builtIn(FIND_TOOLS), ...last];
}

/** As many of the first tools as fit, found in a few steps. */
async function takeWithin(deps: OfferDeps, tools: Tool[], limit: number): Promise<Tool[]> {
  for (let cost; tools.length && (cost = await countTools(deps, tools, limit)) > limit;) {
    const share = Math.min(Math.max(limit / cost, 1 / 2), 9 / 10);
    tools = tools.slice(0, Math.floor(tools.length * share));
  }
  return tools;
}

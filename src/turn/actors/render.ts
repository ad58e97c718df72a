import type { ActorInput } from '../../../machines/context';
import type { CurrentTurnRound } from '../../prompt/input';
import { PromptTooLargeError } from '../../prompt/PromptTooLargeError';
import type { PromptDraft } from '../../prompt/TurnPrompt';
import type { Ask } from '../../prompt/wording';
import { deniesTools, modelForTools } from '../../providers/capabilities';
import { describeAsRequired } from '../../providers/forcing';
import { getBrokenText } from '../state/TurnState';
import { isBlank } from '../../util/markdown';
import type { Tool } from '../../tools/tool';
import { FINAL_ANSWER, READ_MORE } from '../../tools/Toolset';
import type { Exchange, RenderedRequest } from '../services/Exchange';
import type { LiveRounds } from '../services/LiveRounds';
import type { TurnHistory } from '../services/TurnHistory';
import { toFault } from './faults';
import { offerTools, type OfferDeps } from './offer';

export interface RenderDeps extends OfferDeps {
  history: TurnHistory;
  exchange: Exchange;
  live: LiveRounds;
}

interface Purpose {
  rounds: readonly CurrentTurnRound[];
  /** A limit is reached, so this request has to bring the answer. */
  last?: boolean;
  /** The tool that the model must call. */
  forced?: Tool;
}

type Draft = Omit<RenderedRequest, 'prompt'> & { prompt: PromptDraft };

/** In a smaller window, the definition of `read_more` and its guidance cost more than they give. */
const MIN_WINDOW_TO_READ_MORE = 1000;

/**
 * The `render` and `rerender` states: builds the next request. They are one function, because the
 * prompt keeps its blocks, and renders only those that are new.
 */
export async function render(deps: RenderDeps, { last }: ActorInput): Promise<void> {
  const { store, tools, models, live, exchange } = deps;
  store.dispatch({ type: 'rendering', at: Date.now() });
  if (tools.current.tools.length || tools.current.isBuiltIn(FINAL_ANSWER))
    await useModelForTools(deps);
  const forced = deniesTools(models.current) ? undefined : findForcedTool(deps, last);
  const purpose = { rounds: live.getPromptRounds(store.state), last, forced };
  try {
    exchange.rendered = await finish(await draftWithReadMoreIfCut(deps, purpose));
  } catch (error) {
    // A model with a larger window may take it.
    throw error instanceof PromptTooLargeError ? toFault('model', error, 'tooLong') : error;
  }
}

/**
 * Gives a resumed turn the prompt that it had when it paused, which no record holds. Waiting calls
 * and states need it: for what `read_more` reads, the room for results, and the turns left out.
 */
export async function restorePrompt(deps: RenderDeps): Promise<void> {
  const { state } = deps.store;
  if (!state.transitions.some(({ from }) => from === 'render' || from === 'rerender')) return;
  // Feedback on a round that is still open has been in no prompt yet.
  const decisions = state.decisions.filter(({ step }) => step < (state.open?.step ?? Infinity));
  const rounds = deps.live.getPromptRounds({ ...state, decisions });
  const readMore = state.hasCut && mayReadMore(deps);
  try {
    // Where a provider repeats its ids, the history's calls had theirs before this turn's.
    if (rounds.length && deps.history.entries.length) await draft(deps, { rounds: [] }, readMore);
    deps.exchange.rendered = await finish(await draft(deps, { rounds }, readMore));
  } catch {
    // The next render meets the same fault, in a state that can report it.
  }
}

async function useModelForTools({ models, store }: RenderDeps): Promise<void> {
  const { current } = models;
  const model = await modelForTools(current);
  if (model !== current) store.note(`${current.id} takes no tools, so ${model.id} was used.`);
  if (deniesTools(model)) store.note(`${model.id} takes no tools, so none was offered.`);
  models.use(model);
}

function findForcedTool({ store, tools }: RenderDeps, last: boolean): Tool | undefined {
  if (last) return tools.sources.finalAnswer;
  for (const name of store.state.toForce) {
    const tool = tools.current.get(name);
    if (tool) return tool;
    store.note(`The reference to the tool ${name} was ignored: it is not available.`);
    store.dispatch({ type: 'forced' });
  }
  return undefined;
}

const mayReadMore = ({ models, tools }: RenderDeps): boolean =>
  !deniesTools(models.current) &&
  tools.current.isBuiltIn(READ_MORE) &&
  models.window >= MIN_WINDOW_TO_READ_MORE;

/** From the first cut on, requests offer `read_more`, unless they fit only without it. */
async function draftWithReadMoreIfCut(deps: RenderDeps, purpose: Purpose): Promise<Draft> {
  const { store } = deps;
  if (!mayReadMore(deps)) return draft(deps, purpose, false);
  if (!store.state.hasCut) {
    const plain = await draft(deps, purpose, false);
    if (!plain.prompt.isCut()) return plain;
    store.dispatch({ type: 'cut' });
  }
  return draft(deps, purpose, true).catch((error: unknown) => {
    if (error instanceof PromptTooLargeError) return draft(deps, purpose, false);
    throw error;
  });
}

async function draft(deps: RenderDeps, purpose: Purpose, readMore: boolean): Promise<Draft> {
  const { current: model, window, overhead } = deps.models;
  const { current: toolset, sources } = deps.tools;
  const { last, forced } = purpose;
  const takesTools = !deniesTools(model);
  const offered = takesTools ? await offerTools(deps, readMore) : [];
  const tools = forced ? [describeAsRequired(toolset.define(forced, model), model)] : offered;
  const toolName = (name: string): string => toolset.sentName(name);

  let { rounds } = purpose;
  let ask: Ask | undefined = last && !forced ? { for: 'answer' } : undefined;
  const broken = getBrokenText(deps.store.state);
  if (!isBlank(broken)) [rounds, ask] = [[...rounds, { text: broken, calls: [] }], { for: 'rest' }];

  const prompt = await deps.prompt.draft({
    model,
    window: window - overhead.perRequest,
    extraCallTokens: overhead.perCall,
    tools,
    rounds,
    toolName,
    toolSets: (takesTools ? sources.references.sets : []).map((names) =>
      names.filter((name) => toolset.get(name)).map(toolName),
    ),
    ask,
    summary: deps.history.summary,
    readMore: readMore && offered.some(({ name }) => name === READ_MORE) ? READ_MORE : undefined,
  });
  return { model, prompt, tools, offered, forced: !!forced };
}

const finish = async (request: Draft): Promise<RenderedRequest> => ({
  ...request,
  prompt: await request.prompt.render(),
});

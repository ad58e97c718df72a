import type { ActorInput } from '../../../machines/context';
import { brokenText } from '../../state/TurnState';
import { deniesTools, modelForTools } from '../../providers/capabilities';
import { insistingOn } from '../../providers/forcing';
import type { Ask, ThisRound } from '../../prompt/plan';
import { isBlank } from '../../text/markdown';
import type { Tool } from '../../tools/tool';
import { FINAL_ANSWER, READ_MORE } from '../../tools/Toolset';
import { faultOf } from './faults';
import { offeredTools, type OfferDeps } from './offer';
import type { TurnHistory } from '../services/TurnHistory';
import type { Exchange, RenderedRequest } from '../services/Exchange';
import type { LiveRounds } from '../services/LiveRounds';

export interface RenderDeps extends OfferDeps {
  history: TurnHistory;
  exchange: Exchange;
  live: LiveRounds;
}

/** In a smaller window, the definition of `read_more` and its guidance cost more than they give. */
const MIN_WINDOW_TO_READ_MORE = 1000;

/**
 * The `render` and `rerender` states: builds the next request. They are one function, because the
 * prompt keeps its sections, and renders only those that are new.
 */
export async function render(turn: RenderDeps, { last }: ActorInput): Promise<void> {
  turn.store.dispatch({ type: 'rendering', at: Date.now() });
  const hasTools = turn.tools.current.tools.length > 0 || turn.tools.current.has(FINAL_ANSWER);
  if (hasTools) await useModelForTools(turn);
  const takesTools = !deniesTools(turn.models.current);
  if (hasTools && !takesTools)
    turn.store.note(`${turn.models.current.id} takes no tools, so none was offered.`);

  const wanted = takesTools ? wantedTool(turn, last) : undefined;
  const canReadMore = mayReadMore(turn);
  const rounds = turn.live.told(turn.store.state);
  const build = (readMore: boolean) => buildRequest(turn, rounds, { last, wanted, readMore });
  try {
    let request =
      canReadMore && turn.store.state.hasCut ? await build(true).catch(unlessTooLarge) : undefined;
    request ??= await build(false);
    if (canReadMore && request.prompt.isCut && !turn.store.state.hasCut) {
      turn.store.dispatch({ type: 'cut' });
      request = (await build(true).catch(unlessTooLarge)) ?? (await build(false));
    }
    turn.exchange.rendered = request;
  } catch (error) {
    // A model with a larger window may take it.
    throw isTooLarge(error) ? faultOf('model', error, 'tooLong') : error;
  }
}

/**
 * Gives a resumed turn the prompt that it had when it paused, which no record holds. Waiting calls
 * and states need it: for what `read_more` reads, the room for results, and the turns left out.
 */
export async function restorePrompt(turn: RenderDeps): Promise<void> {
  const { state } = turn.store;
  if (!state.transitions.some(({ from }) => from === 'render' || from === 'rerender')) return;
  // Feedback on a round that is still open has been in no prompt yet.
  const decisions = state.decisions.filter(({ step }) => step < (state.open?.step ?? Infinity));
  const rounds = turn.live.told({ ...state, decisions });
  const plan = { last: false, readMore: state.hasCut && mayReadMore(turn) };
  try {
    // Where a provider repeats its ids, the history's calls had theirs before this turn's.
    if (rounds.length && turn.history.entries.length) await buildRequest(turn, [], plan);
    turn.exchange.rendered = await buildRequest(turn, rounds, plan);
  } catch {
    // The next render meets the same fault, in a state that can report it.
  }
}

const mayReadMore = ({ models, tools }: RenderDeps): boolean =>
  !deniesTools(models.current) &&
  tools.current.has(READ_MORE) &&
  models.window >= MIN_WINDOW_TO_READ_MORE;

const isTooLarge = (error: unknown): boolean =>
  error instanceof Error && error.name === 'PromptTooLargeError';

/** A request that fits only without `read_more` goes without it. */
function unlessTooLarge(error: unknown): undefined {
  if (!isTooLarge(error)) throw error;
}

async function useModelForTools(turn: RenderDeps): Promise<void> {
  const model = await modelForTools(turn.models.current);
  if (model !== turn.models.current)
    turn.store.note(`${turn.models.current.id} takes no tools, so ${model.id} was used.`);
  turn.models.use(model);
}

/** The tool that the request must call. */
function wantedTool(turn: RenderDeps, last: boolean): Tool | undefined {
  if (last) return turn.tools.sources.finalAnswer;
  for (const name of turn.store.state.toForce) {
    const tool = turn.tools.current.get(name);
    if (tool) return tool;
    turn.store.note(`The reference to the tool ${name} was ignored: it is not available.`);
    turn.store.dispatch({ type: 'forced' });
  }
  return undefined;
}

async function buildRequest(
  turn: RenderDeps,
  rounds: readonly ThisRound[],
  { last, wanted, readMore }: { last: boolean; wanted?: Tool; readMore: boolean },
): Promise<RenderedRequest> {
  const { current: model, window } = turn.models;
  const toolset = turn.tools.current;
  const { summary } = turn.history;
  const takesTools = !deniesTools(model);
  const offered = takesTools ? await offeredTools(turn, readMore) : [];
  const tools = wanted ? [insistingOn(toolset.define(wanted, model), model)] : offered;
  const toolName = (name: string): string => toolset.sentName(name);

  let ask: Ask | undefined;
  const broken = brokenText(turn.store.state);
  if (!isBlank(broken)) [rounds, ask] = [[...rounds, { text: broken, calls: [] }], { for: 'rest' }];
  else if (last && !wanted) ask = { for: 'answer' };

  const toolSets = (takesTools ? turn.tools.sources.references.sets : [])
    .map((names) => names.filter((name) => toolset.get(name)).map(toolName))
    .filter((names) => names.length);
  const prompt = await turn.prompt.build({
    model,
    window,
    tools,
    rounds,
    toolName,
    dialect: {},
    toolSets,
    ask,
    summary,
    readMore: readMore && offered.some(({ name }) => name === READ_MORE) ? READ_MORE : undefined,
  });
  return { model, prompt, tools, offered, forced: !!wanted };
}

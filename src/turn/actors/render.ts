// Chooses what a request holds. `prompt/TurnPrompt.ts` fits that to the model's window.
import { RENDERING, type ActorInput } from '../../../machines/context';
import { PromptTooLargeError } from '../../prompt/PromptTooLargeError';
import type { CurrentTurnRound } from '../../prompt/SectionRenderer';
import type { Ask } from '../../prompt/wording';
import { deniesTools, supports } from '../../providers/capabilities';
import { newerParts } from '../../providers/hostParts';
import { getOverhead } from '../../providers/repairs';
import { portableDescription } from '../../providers/schemas';
import type { RecordedAttachment } from '../../record/format';
import type { Tool } from '../../tools/tool';
import { FINAL_ANSWER, READ_MORE } from '../../tools/Toolset';
import { isBlank } from '../../util/markdown';
import type { RenderedRequest } from '../services/Live';
import { getBrokenText } from '../state/TurnState';
import type { Turn } from '../Turn';
import { toFault } from './faults';
import { offerTools } from './offer';

interface Purpose {
  rounds: readonly CurrentTurnRound[];
  /** A limit is reached, so this request has to bring the answer. */
  last?: boolean;
  /** The tool that the model must call. */
  forced?: Tool;
}

/** In a smaller window, the definition of `read_more` and its guidance cost more than they give. */
const MIN_WINDOW_TO_READ_MORE = 1000;

/**
 * The `render`, `rerender` and `$rebuild` states: builds the next request. They are one function,
 * because the prompt keeps its blocks, and renders only those that are new.
 */
export async function render(turn: Turn, { last }: ActorInput): Promise<void> {
  const { store, tools, models, live } = turn;
  store.dispatch({ type: 'rendering', at: Date.now() });
  const hasTools = tools.current.tools.length > 0 || tools.current.isBuiltIn(FINAL_ANSWER);
  if (hasTools && deniesTools(models.current)) {
    store.note(`${models.current.id} takes no tools, so none was offered.`);
  }
  const forced = deniesTools(models.current) ? undefined : findForcedTool(turn, last);
  const purpose = { rounds: live.getPromptRounds(store.state), last, forced };
  try {
    live.rendered = await buildRequest(turn, purpose);
    recordAttachments(turn, live.rendered.prompt.attachments);
  } catch (error) {
    // A model with a larger window may take it.
    throw error instanceof PromptTooLargeError
      ? toFault('model', error, { kind: 'tooLong' })
      : error;
  }
}

/**
 * Gives a resumed turn the prompt that it had when it paused, which no record holds. Waiting calls
 * and states need it: for what `read_more` reads, the room for results, and the turns left out.
 */
export async function restorePrompt(turn: Turn): Promise<void> {
  const { state } = turn.store;
  if (!state.transitions.some(({ from }) => RENDERING.includes(from!))) return;
  // Feedback on a round that is still open has been in no prompt yet.
  const decisions = state.decisions.filter(({ step }) => step < (state.open?.step ?? Infinity));
  const rounds = turn.live.getPromptRounds({ ...state, decisions });
  try {
    turn.live.rendered = await buildRequest(turn, { rounds });
  } catch {
    // The next render meets the same fault, in a state that can report it.
  }
}

/** For a turn that pauses before its first request: a selection may be gone when it goes on. */
export async function keepAttachments(turn: Turn): Promise<void> {
  if (turn.store.state.attachments) return;
  recordAttachments(turn, await turn.prompt.recordUnsentAttachments());
}

function recordAttachments({ store }: Turn, attachments: RecordedAttachment[]) {
  if (attachments.length) store.dispatch({ type: 'attached', attachments });
}

/**
 * On the `messages` protocol Copilot drops the required mode in silence, so the description says it
 * too. A further message would break the rules of other providers.
 */
function defineAsRequired({ tools, models }: Turn, tool: Tool) {
  const definition = tools.current.define(tool, models.current);
  const text = `You must call this tool now. ${definition.description}`;
  return { ...definition, description: portableDescription(text, models.current) };
}

function findForcedTool({ input, store, tools }: Turn, last: boolean): Tool | undefined {
  if (last) return input.finalAnswer;
  for (const name of store.state.toForce) {
    const tool = tools.current.get(name);
    if (tool) return tool;
    store.note(`The reference to the tool ${name} was ignored: it is not available.`);
    store.dispatch({ type: 'forced' });
  }
  return undefined;
}

async function buildRequest(turn: Turn, purpose: Purpose): Promise<RenderedRequest> {
  const { store, models } = turn;
  const { current: model, window, repairs } = models;
  const { current: toolset, references } = turn.tools;
  const { last, forced } = purpose;
  const takesTools = !deniesTools(model);
  const toolName = (name: string): string => toolset.sentName(name);
  const required = forced && [defineAsRequired(turn, forced)];
  const mayReadMore =
    takesTools && toolset.isBuiltIn(READ_MORE) && window >= MIN_WINDOW_TO_READ_MORE;
  const readMore = {
    name: READ_MORE,
    isNeeded: store.state.hasCut,
    async getTools() {
      if (!store.state.hasCut) store.dispatch({ type: 'cut' });
      return required ?? offerTools(turn, true);
    },
  };

  let { rounds } = purpose;
  let ask: Ask | undefined = last && !forced ? 'answer' : undefined;
  // A response that broke off is sent as a round, and the model is asked for the rest of it.
  const broken = getBrokenText(store.state);
  if (!isBlank(broken)) [rounds, ask] = [[...rounds, { text: broken, calls: [] }], 'rest'];

  const prompt = await turn.prompt.fit({
    model,
    window: window - getOverhead(repairs, 'perRequest'),
    extraCallTokens: getOverhead(repairs, 'perCall'),
    tools: required ?? (takesTools ? await offerTools(turn, false) : []),
    readMore: mayReadMore ? readMore : undefined,
    rounds,
    toolName,
    toolSets: (takesTools ? references.sets : []).map((names) =>
      names.filter((name) => toolset.get(name)).map(toolName),
    ),
    ask,
    summary: turn.history.summary,
    refusesImages:
      !newerParts.LanguageModelDataPart ||
      supports(model, 'images') === false ||
      repairs.some(({ repair }) => repair === 'noImages'),
  });
  const offered = forced ? await offerTools(turn, mayReadMore && store.state.hasCut) : prompt.tools;
  return { model, prompt, tools: prompt.tools, offered, forced: !!forced };
}

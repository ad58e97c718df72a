import {
  LogicalWrapper,
  UserMessage,
  type ITracer,
  type PromptElement,
  type PromptElementCtor,
  type PromptPiece,
} from '@vscode/prompt-tsx';
import vscode = require('vscode');
import { isLocation, isUri } from './attachments/uris';
import { AuthorRenderer, type AuthorRender } from '../elements/AuthorRenderer';
import { getMessageText } from '../elements/renderRaw';
import type { CountTokens } from '../util/fit';
import type { Block } from './planner/planAttachments';
import type { ElementLimits } from './planner/planPrompt';
import { countSections, type Section } from './Section';
import type { SectionRenderer } from './SectionRenderer';

/** A prompt-tsx element that yields messages, with its props. */
export interface ElementAndProps<Props> {
  /** Typed by shape, as the class may come from another copy of prompt-tsx. */
  promptElement: new (props: Props, ...args: never[]) => Pick<PromptElement, 'priority'>;
  /** Its props. */
  props?: Props;
}

/** A prompt-tsx element that yields messages, with its props. */
export type PromptElementAndProps<T extends Pick<PromptElement, 'props'> = PromptElement> =
  ElementAndProps<T['props']>;

export interface RenderedElement extends Block {
  section: Section;
  /** The tokens that it keeps when results need the room: fewer if it only filled its budget. */
  least(): Promise<number>;
  tracer?: ITracer;
}

interface ElementContext {
  renderer: SectionRenderer;
  token: vscode.CancellationToken;
  createTracer(): ITracer | undefined;
}

export function toPiece({ promptElement, props }: PromptElementAndProps): PromptPiece {
  const Element = promptElement as unknown as PromptElementCtor<object, void>;
  return <Element {...props} />;
}

/**
 * Renders the participant's element for one request. prompt-tsx has one number both for growing and
 * for pruning, so an element that was pruned at its budget is rendered again with a higher limit.
 */
export async function renderParticipant(
  prompt: PromptElementAndProps,
  { budget, whole, pruned }: ElementLimits,
  context: ElementContext,
): Promise<RenderedElement | undefined> {
  const at = (limit: number): Promise<Attempt> =>
    attempt(prompt, Math.min(budget, limit), limit, context);

  const first = await at(budget);
  let best = first;
  if (first.pruned && whole > budget) {
    const second = await at(whole);
    if (second.pruned < first.pruned || !first.section) best = second;
    // Some nodes go under any limit, as in a TokenLimit. Only more than those mean it isn't whole.
    const isLarge = second.pruned > 0 && best.tokens > pruned;
    if (isLarge && second.pruned > (await at(2 * context.renderer.window)).pruned) {
      best = pruned > budget ? await at(pruned) : first;
    }
  }
  // Converting can add to what prompt-tsx counted, as when calls are told as text.
  for (let limit = whole; best.tokens > whole && limit > 0;) {
    limit = Math.min(limit, best.counted) - (best.tokens - whole);
    best = await at(Math.max(0, limit));
  }
  best.check();

  const { section, tokens, tracer } = best;
  const least = async (): Promise<number> => {
    if (best !== first || tokens < budget * 0.8) return tokens;
    const small = await at(Math.floor(whole / 4));
    return small.pruned > first.pruned ? tokens : small.tokens;
  };
  return section && tokens <= whole ? { section, tokens, least, tracer } : undefined;
}

interface Attempt extends Pick<AuthorRender, 'pruned' | 'check'> {
  section?: Section;
  tokens: number;
  /** By prompt-tsx. */
  counted: number;
  tracer?: ITracer;
}

async function attempt(
  prompt: PromptElementAndProps,
  budget: number,
  limit: number,
  { renderer, token, createTracer }: ElementContext,
): Promise<Attempt> {
  const piece = (
    <>
      {toPiece(prompt)}
      {limit > budget && <LogicalWrapper flexGrow={-1} flexReserve={limit - budget} />}
    </>
  );
  const tracer = createTracer();
  let render: AuthorRender;
  try {
    render = await new AuthorRenderer(piece, limit, renderer.count).run(token, tracer);
  } catch (error) {
    if (!isBudgetExceeded(error)) throw error;
    const check = (): never => {
      const message = vscode.l10n.t(
        "The participant's prompt cannot be pruned to the {0} tokens that are left of the model's {1}.",
        limit,
        renderer.window,
      );
      throw new Error(message, { cause: error });
    };
    return { pruned: Infinity, tokens: 0, counted: 0, check };
  }

  const section = renderer.convert(
    {
      kind: 'prompt',
      label: "The participant's element",
      cut: render.pruned ? `${render.pruned} nodes pruned by priority` : undefined,
      references: render.references
        .map(({ anchor }) => anchor)
        .filter((anchor) => isUri(anchor) || isLocation(anchor)),
    },
    render.messages,
  );
  const tokens = await countSections([section], renderer.count);
  return { ...render, section, tokens, counted: render.tokenCount, tracer };
}

/** prompt-tsx doesn't export the class of this error. */
const isBudgetExceeded = (error: unknown): boolean =>
  error instanceof Error && error.message.startsWith('No lowest priority node found');

/** The text of an element, whether it yields messages or content for one. */
export async function renderText(
  piece: PromptPiece,
  budget: number,
  count: CountTokens,
): Promise<string> {
  const render = await new AuthorRenderer(<UserMessage>{piece}</UserMessage>, budget, count).run();
  render.check();
  return render.messages.map(getMessageText).join('\n');
}

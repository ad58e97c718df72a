import {
  LogicalWrapper,
  UserMessage,
  type ITracer,
  type PromptElement,
  type PromptElementCtor,
  type PromptPiece,
} from '@vscode/prompt-tsx';
import vscode = require('vscode');
import { AuthorRenderer, type AuthorRender } from '../elements/AuthorRenderer';
import { getMessageText } from '../elements/renderRaw';
import { getErrorMessage } from '../util/errors';
import type { CountTokens } from '../util/fit';
import { isLocation, isUri } from './attachments/uris';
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

export interface ElementLimits {
  /** What the element is told that it has, and fills if it grows. */
  budget: number;
  /** What an element of fixed size may take, if that keeps it whole. */
  whole: number;
  /** What it may take if it has to be pruned anyway. */
  pruned: number;
}

export interface RenderedElement {
  section: Section;
  /** The tokens that it keeps when results need the room: fewer if it only filled its budget. */
  least(): Promise<number>;
  tracer?: ITracer;
}

export interface ElementOptions {
  token?: vscode.CancellationToken;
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
  renderer: SectionRenderer,
  options: ElementOptions,
): Promise<RenderedElement | undefined> {
  const at = (limit: number) => attempt(toPiece(prompt), { budget, limit }, renderer, options);

  const first = await at(budget);
  let best = first;
  if (first.pruned && whole > budget) {
    const second = await at(whole);
    if (second.pruned < first.pruned || !first.section) best = second;
    // A `TokenLimit` prunes nodes under any limit. A render with room to spare shows how many.
    const isLarge = second.pruned > 0 && best.tokens > pruned;
    if (isLarge && second.pruned > (await at(2 * renderer.window)).pruned) {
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
  return section && tokens <= whole ? { section, least, tracer } : undefined;
}

interface Attempt extends Pick<AuthorRender, 'pruned' | 'check'> {
  section?: Section;
  tokens: number;
  /** The tokens as prompt-tsx counted them. */
  counted: number;
  tracer?: ITracer;
}

/** Renders an element that is told that it has `budget`, and is pruned only beyond `limit`. */
async function attempt(
  element: PromptPiece,
  { budget, limit }: { budget: number; limit: number },
  renderer: SectionRenderer,
  { token, createTracer }: ElementOptions,
): Promise<Attempt> {
  const piece = (
    <>
      {element}
      {limit > budget && <LogicalWrapper flexGrow={-1} flexReserve={limit - budget} />}
    </>
  );
  const tracer = createTracer();
  let render: AuthorRender;
  try {
    render = await new AuthorRenderer(piece, limit, renderer.count).run(token, tracer);
  } catch (error) {
    // prompt-tsx doesn't export the class of its error for what cannot be pruned any further.
    if (!getErrorMessage(error).startsWith('No lowest priority node found')) throw error;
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

  const cut = render.pruned ? `${render.pruned} nodes pruned by priority` : undefined;
  const anchors = render.references.map(({ anchor }) => anchor);
  const references = anchors.filter((anchor) => isUri(anchor) || isLocation(anchor));
  const info = { kind: 'prompt', label: "The participant's element", cut, references } as const;
  const section = renderer.convert(info, render.messages);
  const tokens = await countSections([section], renderer.count);
  return { ...render, section, tokens, counted: render.tokenCount, tracer };
}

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

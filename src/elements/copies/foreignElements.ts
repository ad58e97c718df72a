import tsx = require('@vscode/prompt-tsx');
import { getOrCreate } from '../../util/collections';
import { IMPORT_ADVICE, type Props } from './copyOfRenderer';

type Ctor = tsx.PromptElementCtor<Props, unknown>;
type Element = tsx.PromptElement<Props, unknown>;

/** 0.3 names roles with strings, and 0.4 with numbers. */
const MESSAGES = new Map<unknown, unknown>([
  ['system', tsx.SystemMessage],
  ['user', tsx.UserMessage],
  ['assistant', tsx.AssistantMessage],
  ['tool', tsx.ToolMessage],
  [tsx.Raw.ChatRole.System, tsx.SystemMessage],
  [tsx.Raw.ChatRole.User, tsx.UserMessage],
  [tsx.Raw.ChatRole.Assistant, tsx.AssistantMessage],
  [tsx.Raw.ChatRole.Tool, tsx.ToolMessage],
]);

const PASSES_CHILDREN = /^render\(\)\{returnvscpp\(vscppf,null,this\.props\.children\);?\}$/;

/** A minified `Chunk`, `LegacyPrioritization` or plain wrapper: their code is the same. */
export const AMBIGUOUS = Symbol('ambiguous');

export const isForeign = (ctor: Ctor): boolean => !(ctor.prototype instanceof tsx.PromptElement);

/** The code of a method, with no white space, so that it reads the same when minified. */
const getSource = (method: unknown): string => String(method).replace(/\s+/g, '');

const getBaseClass = (ctor: Ctor): Ctor => Object.getPrototypeOf(ctor) as Ctor;

/**
 * The class of ours that an element from another copy of prompt-tsx stands for, if prompt-tsx
 * treats it specially. Names don't survive minifying, so this goes by props and by the names of the
 * properties that the code reads, which do.
 */
export function findCounterpart(ctor: Ctor, element: Element): Ctor | typeof AMBIGUOUS | undefined {
  const { props } = element;
  const source = getSource(element.render);
  const passesChildren = PASSES_CHILDREN.test(source);
  const as = (own: unknown): Ctor => own as Ctor;

  if (props.role !== undefined && isMessageClass(ctor)) {
    const message = MESSAGES.get(props.role);
    if (message) return as(message);
    throw new Error(
      `A message with the role "${String(props.role)}" cannot be sent. ${IMPORT_ADVICE}`,
    );
  }
  if (/\.props\.breakOnWhitespace\?/.test(getSource(element.prepare))) return as(tsx.TextChunk);
  if (/^[^;]*vscpp\(vscppf,null,awaitthis\.props\.value\(\w+\)\);?\}$/.test(source)) {
    return as(tsx.Expandable);
  }
  if (/null,this\.props\.alt\),vscpp\([\w$]+,\{flexGrow:1\}/.test(source)) return as(tsx.IfEmpty);
  if (!passesChildren) return undefined;

  if (typeof (ctor as { id?: unknown }).id === 'number') return as(toOwnKeepWith(ctor));
  if (typeof props.max === 'number') return as(tsx.TokenLimit);
  if (typeof props.src === 'string') return as(tsx.Image);
  if (typeof props.mediaType === 'string') return as(tsx.Document);
  // Bundlers add a digit or an underscore to a name that is taken.
  const name = ctor.name.replace(/^_|\$?\d+$/g, '');
  if (name === 'Chunk') return as(tsx.Chunk);
  if (name === 'LegacyPrioritization') return as(tsx.LegacyPrioritization);
  if (ctor.name.length > 3) return undefined;
  // Around content with no priorities, a Chunk is the only one of the three with any effect.
  return holdsNoPriorities(props.children) ? as(tsx.Chunk) : AMBIGUOUS;
}

/** Whether it is, or derives from, `BaseChatMessage`: a direct subclass that passes its children. */
function isMessageClass(ctor: Ctor): boolean {
  let base = ctor;
  while (getBaseClass(getBaseClass(base)).prototype) base = getBaseClass(base);
  return PASSES_CHILDREN.test(getSource((base.prototype as Element).render));
}

function holdsNoPriorities(children: readonly tsx.PromptPieceChild[] = []): boolean {
  return children.every((child) => {
    if (typeof child !== 'object' || !child) return true;
    const { ctor, props } = child as tsx.PromptPiece<Props>;
    // What an author's own element renders cannot be seen from here.
    const isPlain =
      typeof ctor === 'string' ||
      ctor.isFragment ||
      isMessageClass(ctor) ||
      getSource((ctor.prototype as Element).prepare).includes('breakOnWhitespace');
    return isPlain && props?.priority === undefined && holdsNoPriorities(child.children);
  });
}

const keepWiths = new WeakMap<object, tsx.KeepWithCtor>();

/** The ids of another copy's `useKeepWith` classes would collide with ours. */
export function toOwnKeepWith(ctor: object): tsx.KeepWithCtor {
  if (!isForeign(ctor as Ctor)) return ctor as tsx.KeepWithCtor;
  return getOrCreate(keepWiths, ctor, tsx.useKeepWith);
}

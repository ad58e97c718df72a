import {
  BaseChatMessage,
  type JSONTree,
  type PromptElement,
  type PromptPiece,
} from '@vscode/prompt-tsx';
import { getOrCreate } from '../../util/collections';

export type Props = Record<string, unknown>;
export type ElementClass = new (props: Props) => PromptElement<Props>;

/** The classes that a renderer knows by `instanceof`, from its own copy of prompt-tsx. */
export interface Copy {
  AssistantMessage: ElementClass;
  ToolMessage: ElementClass;
  Chunk: ElementClass;
  /** Only in 0.4. In 0.3 an image is a message of its own. */
  Image?: ElementClass;
}

/** A node of a renderer's tree, as 0.3 and 0.4 have it. */
interface TreeNode {
  getObj(): object;
  setObj(element: object): void;
  materialize(): { flags?: number };
}
type NodeFromJSON = (json: object, index: number) => TreeNode;

// Numbers from prompt-tsx's JSON format, whose enums don't exist at run time.
const [MESSAGE, OTHER, IMAGE] = [1, 2, 3];
const IS_CHUNK = 2;
const createNodeJson = (ctor: number, children: object = []): object => ({
  type: 1,
  ctor,
  props: { role: 1 },
  children,
});

export const IMPORT_ADVICE =
  "Import prompt-tsx from 'chat-turn-machine/prompt-tsx', or from " +
  "'@vscode/chat-extension-utils/prompt-tsx' if the package is installed under that name.";

const copies = new WeakMap<object, Copy>();

/**
 * Renders nothing. If the renderer is of another copy of prompt-tsx, it calls `found` before its
 * siblings are made. That copy may be inside a bundle, where no import reaches it. But a renderer
 * passes its node factory to `children.map` of rendered JSON, and those nodes have its classes.
 */
export function copyOfRenderer(found: (getCopy: () => Copy) => void): PromptPiece {
  const map = (nodeFrom: NodeFromJSON): [] => {
    const message = nodeFrom(createNodeJson(MESSAGE), 0).getObj();
    if (message instanceof BaseChatMessage) return [];
    const Base = message.constructor;
    found(() => getOrCreate(copies, Base, () => discover(nodeFrom, Object.getPrototypeOf(Base))));
    return [];
  };
  return (
    <elementJSON data={{ node: createNodeJson(OTHER, { map }) } as JSONTree.PromptElementJSON} />
  );
}

function discover(nodeFrom: NodeFromJSON, PromptElementClass: object): Copy {
  const materialize = (ctor: number, element?: object): { flags?: number } => {
    const node = nodeFrom(createNodeJson(ctor), 0);
    if (element) node.setObj(element);
    return node.materialize();
  };
  const classes = classesTestedBy(PromptElementClass, () => {
    materialize(MESSAGE);
    materialize(OTHER, { props: {} });
  });
  const withRole = (...roles: unknown[]): ElementClass | undefined =>
    classes.find((Class) => roles.includes(new Class({}).props.role));
  // 0.3 names roles with strings, and 0.4 with numbers.
  const [AssistantMessage, ToolMessage] = [withRole('assistant', 2), withRole('tool', 3)];
  const Chunk = classes.find(
    (Class) => materialize(OTHER, new Class({ role: 1 })).flags === IS_CHUNK,
  );
  if (!AssistantMessage || !ToolMessage || !Chunk) {
    throw new Error(
      `This version of @vscode/prompt-tsx cannot render another copy's messages. ${IMPORT_ADVICE}`,
    );
  }
  const Image =
    withRole(2) && (nodeFrom(createNodeJson(IMAGE), 0).getObj().constructor as ElementClass);
  return { AssistantMessage, ToolMessage, Chunk, Image };
}

/** The subclasses of `Base` that stand on the right of an `instanceof` while `run` runs. */
function classesTestedBy(Base: object, run: () => void): ElementClass[] {
  const classes = new Set<ElementClass>();
  Object.defineProperty(Base, Symbol.hasInstance, {
    configurable: true,
    value(this: ElementClass, instance: unknown): boolean {
      classes.add(this);
      return Function.prototype[Symbol.hasInstance].call(this, instance);
    },
  });
  try {
    run();
  } finally {
    Reflect.deleteProperty(Base, Symbol.hasInstance);
  }
  return [...classes];
}

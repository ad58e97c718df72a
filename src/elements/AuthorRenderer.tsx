import {
  IfEmpty,
  Image,
  OutputMode,
  PromptRenderer,
  TextChunk,
  type ITraceData,
  type ITracer,
  type PromptElement,
  type PromptElementCtor,
  type PromptPiece,
  type QueueItem,
  type RenderPromptResult,
  type ToolCall,
} from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import type { CountTokens } from '../util/fit';
import { rawTokenizer, Root } from './renderRaw';
import { IMPORT_ADVICE, type Props } from './copies/copyOfRenderer';
import { AMBIGUOUS, findCounterpart, isForeign, toOwnKeepWith } from './copies/foreignElements';

type Item = QueueItem<PromptElementCtor<Props, unknown>, Props>;
type Tree = ITraceData['renderedTree'];

export interface AuthorRender extends RenderPromptResult {
  /** How many nodes prompt-tsx pruned. */
  pruned: number;
  /** Throws if pruning depended on an element that could not be recognised. */
  check(): void;
}

/**
 * Renders an author's elements, which may come from another copy of prompt-tsx. prompt-tsx knows
 * its own by `instanceof`, so each such element is rendered through its counterpart in our copy.
 */
export class AuthorRenderer extends PromptRenderer<Props, OutputMode.Raw> {
  private readonly ambiguous: Item['node'][] = [];

  constructor(piece: PromptPiece, budget: number, count: CountTokens) {
    super({ modelMaxPromptTokens: budget }, Root as never, { piece }, rawTokenizer(count));
  }

  async run(token?: vscode.CancellationToken, tracer?: ITracer): Promise<AuthorRender> {
    let tree!: Tree;
    this.tracer = {
      addRenderEpoch: (epoch) => tracer?.addRenderEpoch?.(epoch),
      includeInEpoch: tracer?.includeInEpoch?.bind(tracer),
      didMaterializeTree(data) {
        tree = data.renderedTree;
        tracer?.didMaterializeTree?.(data);
      },
    };
    const result = await this.renderRaw(undefined, token);
    return { ...result, pruned: tree.removed, check: () => this.checkAmbiguous(tree) };
  }

  protected override createElement(item: Item): PromptElement<Props, unknown> {
    const element = super.createElement(item);
    if (!isForeign(item.ctor)) return element;
    const Own = findCounterpart(item.ctor, element);
    if (Own === AMBIGUOUS) this.ambiguous.push(item.node);
    if (!Own || Own === AMBIGUOUS) return element;

    item.ctor = Own;
    const props = { ...item.props };
    if (Array.isArray(props.toolCalls)) {
      props.toolCalls = props.toolCalls.map((call: ToolCall) => ({
        ...call,
        keepWith: call.keepWith && toOwnKeepWith(call.keepWith),
      }));
    }
    const own = new Own(props);
    // These two render further special elements, so they must do it with our code.
    if ([TextChunk, IfEmpty].includes(Own as never)) return own;
    if (props.role !== undefined && typeof props.src === 'string') {
      // In 0.3 an image is a message of its own.
      const image = <Image src={props.src} />;
      own.render = () => image;
    } else {
      // The author may have derived a class of their own from it.
      own.prepare = element.prepare?.bind(element);
      own.render = element.render.bind(element);
    }
    return own;
  }

  /** An element that was not recognised does harm only if it was pruned in part. */
  private checkAmbiguous({ container, removed }: Tree): void {
    const leaves = (node: object): number =>
      'children' in node
        ? (node.children as object[]).reduce((n: number, c) => n + leaves(c), 0)
        : 1;
    for (const node of removed ? this.ambiguous : []) {
      const kept = container.findById(node.id);
      if (kept && leaves(kept) < leaves(node.materialize())) {
        throw new Error(
          'The prompt must be pruned inside an element from another, minified copy of ' +
            '@vscode/prompt-tsx, which could be a Chunk, a LegacyPrioritization or a plain ' +
            `wrapper. ${IMPORT_ADVICE} Or bundle with class names kept.`,
        );
      }
    }
  }
}

import type * as vscode from 'vscode';
import type { TurnPrompt } from '../../prompt/TurnPrompt';
import { builtInTools } from '../../tools/builtIn';
import type { Tool } from '../../tools/tool';
import { Toolset } from '../../tools/Toolset';
import { chatApi } from '../../util/chatApi';
import type { ChatHandlerOptions } from '../options';
import type { TurnStore } from '../state/TurnStore';
import type { TurnHost } from '../TurnHost';

/** The part of a turn's input that is read here. */
interface Input {
  request: vscode.ChatRequest;
  options: ChatHandlerOptions;
  host?: TurnHost;
  finalAnswer?: Tool;
}

/**
 * The tools that the user named with `#`. A set such as `#search` arrives as one reference for each
 * member, all with the same range, and with none if it was attached. Only a single tool is forced.
 */
export function readToolReferences({ toolReferences }: vscode.ChatRequest) {
  const byRange = new Map<string, string[]>();
  for (const { name, range } of toolReferences ?? []) {
    byRange.set(String(range), [...(byRange.get(String(range)) ?? []), name]);
  }
  const groups = [...byRange.values()];
  return {
    forced: groups.filter((names) => names.length === 1).flat(),
    sets: groups.filter((names) => names.length > 1),
  };
}

/** The tools that a turn can call: the author's, which a state may replace, and the built-in ones. */
export class TurnTools {
  current!: Toolset;
  readonly references: ReturnType<typeof readToolReferences>;

  /** @param foundEarlier The tools that `find_tools` found in earlier turns. */
  constructor(
    private readonly input: Input,
    private readonly store: TurnStore,
    private readonly prompt: TurnPrompt,
    readonly foundEarlier: readonly string[],
  ) {
    const { forced, sets } = (this.references = readToolReferences(input.request));
    this.use(input.options.tools ?? [], [...forced, ...sets.flat()]);
  }

  use(tools: readonly Tool[], referenced: readonly string[] = []): void {
    const { options, host, finalAnswer } = this.input;
    const isOffered = (tool: Tool): boolean => host?.offersTool?.(tool) ?? true;
    const usable = referenced.filter((name) =>
      [...tools, ...chatApi.lm.tools].some((tool) => tool.name === name && isOffered(tool)),
    );
    const builtIn = options.builtInTools === false ? [] : this.createBuiltInTools();
    this.current = new Toolset(tools.filter(isOffered), usable, builtIn.concat(finalAnswer ?? []));
    for (const note of this.current.notes) this.store.note(note);
  }

  /** Offers these tools from now on, and those that earlier turns found. */
  offerFound(names: readonly string[]): void {
    const tools = [...names, ...this.store.state.found, ...this.foundEarlier];
    this.store.dispatch({ type: 'found', tools });
  }

  private createBuiltInTools(): Tool[] {
    return builtInTools({
      toolset: () => this.current,
      wholeText: (id) => this.prompt.wholeText(id),
      found: (names) => this.offerFound(names),
    });
  }
}

import type { readToolReferences } from '../../providers/references';
import type { TurnStore } from '../state/TurnStore';
import { builtInTools } from '../../tools/builtIn';
import type { Tool } from '../../tools/tool';
import { Toolset } from '../../tools/Toolset';
import { chatApi } from '../../util/chatApi';

interface ToolSources {
  /** The tools that the user named with `#`. */
  references: ReturnType<typeof readToolReferences>;
  /** The tools that `find_tools` found in earlier turns. */
  foundEarlier: readonly string[];
  /** The tool through which the model gives typed output. */
  finalAnswer?: Tool;
  /** A host may have no use for some tools. */
  isOffered?(tool: Tool): boolean;
  /** What `read_more` reads. Absent if the author has turned the built-in tools off. */
  wholeText?: Parameters<typeof builtInTools>[0]['wholeText'];
}

/** The tools that a turn can call: the author's, which a state may replace, and the built-in ones. */
export class TurnTools {
  private toolset: Toolset;

  constructor(
    tools: readonly Tool[],
    private readonly store: TurnStore,
    readonly sources: ToolSources,
  ) {
    const { forced, sets } = sources.references;
    this.toolset = this.createToolset(tools, [...forced, ...sets.flat()]);
  }

  get current(): Toolset {
    return this.toolset;
  }

  use(tools: readonly Tool[]): void {
    this.toolset = this.createToolset(tools, []);
  }

  /** Offers these tools from now on, and those that earlier turns found. */
  offerFound(names: readonly string[]): void {
    const tools = [...names, ...this.store.state.found, ...this.sources.foundEarlier];
    this.store.dispatch({ type: 'found', tools });
  }

  private createToolset(tools: readonly Tool[], referenced: readonly string[]): Toolset {
    const { finalAnswer, wholeText, isOffered = () => true } = this.sources;
    const builtIn = wholeText
      ? builtInTools({
          toolset: () => this.toolset,
          wholeText,
          found: (names) => this.offerFound(names),
        })
      : [];
    const usable = referenced.filter((name) =>
      [...tools, ...chatApi.lm.tools].some((tool) => tool.name === name && isOffered(tool)),
    );
    const toolset = new Toolset(tools.filter(isOffered), usable, builtIn.concat(finalAnswer ?? []));
    for (const note of toolset.notes) this.store.note(note);
    return toolset;
  }
}

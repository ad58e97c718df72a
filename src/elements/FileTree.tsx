import {
  IfEmpty,
  PromptElement,
  PromptMetadata,
  type BasePromptElementProps,
  type PromptPiece,
  type PromptSizing,
} from '@vscode/prompt-tsx';
import vscode = require('vscode');
import { getUri, toRuns, walkTree, type Run, type TreeEntry } from '../prompt/attachments/walkTree';
import { growToFit, type CountTokens } from '../util/fit';
import { copyOfRenderer } from './copies/copyOfRenderer';
import { parseTree, type ParsedTextFileTree } from './treeText';
import { renderedText, Wrapper } from './Wrapper';

/** The props of {@link FileTree}. */
export interface IFileTreeProps extends BasePromptElementProps {
  /** The folder to show. */
  root: vscode.Uri;
  /** A path inside `root` to expand outwards from. For a file, its folder is the focus. */
  focusOn?: vscode.Uri;
  /** Tells this tree's {@link FileTreeMetadata} from that of others. */
  id?: unknown;
  /**
   * Gets entries of one folder, up to 256 at a time, and returns those to leave out. Symbolic
   * links are listed, but never followed.
   */
  ignore?: (uris: vscode.Uri[]) => vscode.Uri[] | Promise<vscode.Uri[]>;
}

/** The props of {@link FileTreeFragment}. */
export interface IFileTreeFragmentProps extends IFileTreeProps {
  /** The number of tabs before each top-level entry. Default: 0. */
  indent?: number;
}

/** An entry of a parsed tree. Folders have `children`. */
export type ParsedUriFileTree = {
  /** The file or folder. It is always inside the root. */
  uri: vscode.Uri;
  /** A folder's entries. */
  children?: ParsedUriFileTree[];
};

/**
 * A fenced, indented tree of a folder, filled breadth first to the budget.
 *
 * @example
 * <FileTree root={folder.uri} focusOn={editor.document.uri} flexGrow={1} />
 */
export class FileTree extends PromptElement<IFileTreeProps> {
  /** Reads a tree as this element or a model writes it: fenced, drawn, with tabs or with spaces. */
  static parseText(tree: string): ParsedTextFileTree[] {
    return parseTree(tree);
  }

  /** Like `parseText`, with URIs under `root`. An entry with `..` in its path is left out. */
  static parseUris(root: vscode.Uri, tree: string): ParsedUriFileTree[] {
    const resolve = (folder: vscode.Uri, entries: ParsedTextFileTree[]): ParsedUriFileTree[] =>
      entries.flatMap(({ name, children }) => {
        if (name.split(/[\\/]/).includes('..')) return [];
        const uri = vscode.Uri.joinPath(folder, name);
        return children ? { uri, children: resolve(uri, children) } : { uri };
      });
    return resolve(root, parseTree(tree));
  }

  render(): PromptPiece {
    const { root, focusOn, id, ignore } = this.props;
    return (
      <Wrapper open={'```\n'} close={'```\n'} wholeLines>
        <FileTreeFragment root={root} focusOn={focusOn} id={id} ignore={ignore} />
      </Wrapper>
    );
  }
}

/**
 * A {@link FileTree} with no fence, and at an indentation of your choice.
 *
 * @example
 * <FileTreeFragment root={folder.uri} indent={1} />
 */
export class FileTreeFragment extends PromptElement<IFileTreeFragmentProps> {
  async render(
    _state: void,
    sizing: PromptSizing,
    _progress?: unknown,
    token?: vscode.CancellationToken,
  ): Promise<PromptPiece> {
    const count = (text: string): Promise<number> | number => sizing.countTokens(text, token);
    const entries = await fitTree(walkTree(this.props), sizing.tokenBudget, count, token);
    const renderer = { foreign: false };
    return (
      <>
        <meta value={new FileTreeMetadata(entries, this.props.id)} local />
        {copyOfRenderer(() => (renderer.foreign = true))}
        <Runs runs={toRuns(entries)} renderer={renderer} flexGrow={1} />
      </>
    );
  }
}

const SMALL_TREE = 64;

/** As many entries as fit a budget, the most important first. */
async function fitTree(
  walk: AsyncIterator<TreeEntry[], undefined>,
  budget: number,
  count: CountTokens,
  token?: vscode.CancellationToken,
): Promise<TreeEntry[]> {
  const entries: TreeEntry[] = [];
  const between = (from: number, to: number): string =>
    entries.slice(from, to).reduce((text, { line }) => text + line, '');
  let amount = await growToFit(
    {
      firstBlock: SMALL_TREE,
      async available(wanted) {
        while (entries.length < wanted && !token?.isCancellationRequested) {
          const { value } = await walk.next();
          if (!value) break;
          entries.push(...value);
        }
        return Math.min(wanted, entries.length);
      },
      between,
    },
    Math.max(0, budget),
    count,
  );
  // `growToFit` keeps a margin, which would cost a small tree whole entries. So it is counted exactly.
  const most = Math.min(entries.length, SMALL_TREE);
  while (amount < most && (await count(between(0, amount + 1))) <= budget) amount++;
  return entries.slice(0, amount);
}

interface RunsProps extends BasePromptElementProps {
  runs: Run[];
  renderer: { foreign: boolean };
}

/**
 * prompt-tsx counts each literal by itself, but takes rendered JSON without counting. So the runs
 * go in as JSON, and their text once more as an `alt` that never shows: that one literal tells
 * prompt-tsx how much is left for later siblings. Another copy of prompt-tsx would show it.
 */
class Runs extends PromptElement<RunsProps> {
  render(): PromptPiece {
    const { runs, renderer } = this.props;
    const tree = renderedText(runs);
    if (renderer.foreign) return tree;
    return <IfEmpty alt={runs.map((run) => run.text).join('')}>{tree}</IfEmpty>;
  }
}

/** The entries that a {@link FileTree} rendered, before any pruning by prompt-tsx. */
export class FileTreeMetadata extends PromptMetadata {
  readonly #entries: readonly TreeEntry[];

  constructor(
    entries: readonly TreeEntry[],
    /** The tree's `id` prop. */
    readonly id: unknown,
  ) {
    super();
    this.#entries = entries;
  }

  /** Files and folders. */
  *uris(): Generator<vscode.Uri> {
    for (const entry of this.#entries) yield getUri(entry);
  }

  /** Files alone. */
  *files(): Generator<vscode.Uri> {
    for (const entry of this.#entries) if (!entry.isFolder) yield getUri(entry);
  }
}

import {
  Chunk,
  PromptElement,
  PromptReference,
  type BasePromptElementProps,
  type PromptPiece,
  type PromptSizing,
} from '@vscode/prompt-tsx';
import vscode = require('vscode');
import { notShown } from '../prompt/attachments/content';
import { readDocument } from '../prompt/attachments/readDocument';
import { isLocation, isUri } from '../prompt/attachments/uris';
import { Excerpt, growExcerpts } from './Excerpt';

/** A file, or a string that is its text. With a range, a notebook is the text of its file. */
type Source = vscode.TextDocument | vscode.Uri | vscode.Location | string;

/** How one file is shown. A line of over 500 characters may be cut. */
interface FileOptions {
  /** The lines to start from. Default: a `Location`'s range, else the top. */
  range?: vscode.Range;
  /** The heading. Default: the file's path. */
  label?: string;
  /** Whether to show lines beyond the range. Default: true. */
  expand?: boolean;
}

/** A file for {@link FilesContext}. */
export interface IFilesToInclude extends FileOptions {
  /** The file, or a string that is its text. */
  value: Source;
}

/** A file for {@link FilesContext}, with `document` in place of `value`. */
interface DocumentToInclude extends FileOptions {
  /** The file, or a string that is its text. */
  document: Source;
}

/** The props of {@link FilesContext}. */
export interface IFilesContextProps extends BasePromptElementProps {
  /** One file or several. */
  files: IFilesToInclude | DocumentToInclude | (IFilesToInclude | DocumentToInclude)[];
}

/**
 * Shows files, each growing outwards from the middle of its range until the budget, which they
 * share fairly, or the file ends. Give it `flexGrow`, so that it gets what its siblings leave.
 *
 * @example
 * <FilesContext files={{ value: editor.document, range: editor.selection }} flexGrow={1} />
 */
export class FilesContext extends PromptElement<IFilesContextProps> {
  async render(_state: void, sizing: PromptSizing): Promise<PromptPiece> {
    const opened = await Promise.all([this.props.files].flat().map(openFile));
    const files = opened.filter((file) => file !== undefined);
    const excerpts = files.map((file) => file.excerpt);
    await growExcerpts(excerpts, sizing.tokenBudget, (text) => sizing.countTokens(text));
    return <>{files.map(renderFile)}</>;
  }
}

interface OpenFile {
  excerpt: Excerpt;
  /** Absent if there is nothing for a reference to point at. */
  uri?: vscode.Uri;
}

async function openFile(file: IFilesToInclude | DocumentToInclude): Promise<OpenFile | undefined> {
  const { value, document } = file as Partial<IFilesToInclude & DocumentToInclude>;
  const source = value ?? document;
  const range = file.range ?? (isLocation(source) ? source.range : undefined);
  const focus = range && { first: range.start.line, last: range.end.line };
  const excerpt = (path: string, text: string, note?: string): Excerpt =>
    new Excerpt(file.label || path, text, { focus, expand: file.expand, note });

  if (typeof source === 'string') return { excerpt: excerpt('Untitled', source) };
  // Authors pass `request.references` as they are, whose values can be of any kind.
  const uri: unknown = isUri(source) ? source : source?.uri;
  if (!source || !isUri(uri)) return undefined;
  if ('getText' in source) return { uri, excerpt: excerpt(uri.fsPath, source.getText()) };

  const content = await readDocument(uri, { asJson: !!range });
  return content.kind === 'text'
    ? { uri, excerpt: excerpt(uri.fsPath, content.text, content.note) }
    : { excerpt: excerpt(uri.fsPath, notShown('This file', content.problem)) };
}

function renderFile({ excerpt, uri }: OpenFile): PromptPiece | undefined {
  if (!excerpt.shown) return undefined;
  const { first, last } = excerpt.shown;
  const range = new vscode.Range(first, 0, last, excerpt.getEndColumn(last));
  return (
    <Chunk>
      {uri && <references value={[new PromptReference(new vscode.Location(uri, range))]} />}
      {excerpt.toString()}
    </Chunk>
  );
}

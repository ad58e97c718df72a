import vscode = require('vscode');
import type { StoredImage } from '../../record/format';
import { parseObject } from '../../util/json';
import type { AttachmentReader } from './AttachmentReader';
import { readUri, type ReadContext } from './references';
import { isUri, revive } from './uris';

/** The type of the data part that VS Code puts in an MCP tool's result for a resource. */
export const RESOURCE_LINK = 'application/vnd.code.resource-link';

/**
 * Reads the resource that such a part names, as if it were attached. It never rejects: what cannot
 * be read becomes a note in `text`.
 */
export async function readResourceLink(
  data: Uint8Array,
  reader: AttachmentReader,
): Promise<{ text: string; image?: StoredImage }> {
  const { uri: given, underlyingMimeType: type } = parseObject(new TextDecoder().decode(data));
  const uri = toUri(given);
  const label = uri?.path ?? 'A linked resource';
  const read = (context: ReadContext) => {
    if (!uri) throw new Error('the link has no valid URI');
    return readUri(uri, label, context, { mimeType: typeof type === 'string' ? type : '' });
  };
  const content = await reader.read({ key: data, label, read });
  return {
    text: content.show({ maxLength: Infinity, takesPdfs: false })!.text,
    image: content.image,
  };
}

function toUri(value: unknown): vscode.Uri | undefined {
  try {
    const uri = typeof value === 'string' ? vscode.Uri.parse(value, true) : revive(value);
    return isUri(uri) ? uri : undefined;
  } catch {
    return undefined;
  }
}

import vscode = require('vscode');
import { unlessThrown } from '../../util/errors';
import { parseObject } from '../../util/json';
import type { AttachmentReader } from './AttachmentReader';
import { isUri, revive } from './uris';

/** The type of the data part that VS Code puts in an MCP tool's result for a resource. */
export const RESOURCE_LINK = 'application/vnd.code.resource-link';

/**
 * Reads the resource that such a part names, as if it were attached. It never rejects: what cannot
 * be read becomes a note in `text`.
 */
export async function readResourceLink(data: Uint8Array, reader: AttachmentReader) {
  const { uri: given, underlyingMimeType: type } = parseObject(new TextDecoder().decode(data));
  const value =
    typeof given === 'string' ? unlessThrown(() => vscode.Uri.parse(given, true)) : revive(given);
  const uri = isUri(value) ? value : undefined;
  const label = uri?.path ?? 'A linked resource';
  const read = () => {
    if (!uri) throw new Error('the link has no valid URI');
    return reader.readUri(uri, label, { mimeType: typeof type === 'string' ? type : '' });
  };
  const { show, image } = await reader.read({ key: data, label, read });
  return { text: show(Infinity)!.text, image };
}

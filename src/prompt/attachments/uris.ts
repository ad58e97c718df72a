import vscode = require('vscode');
import { isObject } from '../../util/json';

// These go by shape, not by class, as authors may make their own requests.
export const isUri = (value: unknown): value is vscode.Uri =>
  isObject(value) && typeof value.scheme === 'string' && typeof value.path === 'string';

export const isLocation = (value: unknown): value is vscode.Location =>
  isObject(value) && isUri(value.uri) && isObject(value.range);

/** A `Uri` or `Location` that went through JSON, as a real one. Any other value stays as it is. */
export function revive(value: unknown): unknown {
  try {
    if (isUri(value)) return reviveUri(value);
    if (!isObject(value) || !isUri(value.uri) || !value.range) return value;
    const uri = reviveUri(value.uri);
    const range = value.range as vscode.Range | vscode.Position[];
    if (uri === value.uri && !Array.isArray(range) && range.start && range.end) return value;
    // A `Range` writes itself as a list of its two ends.
    const [start, end] = Array.isArray(range) ? range : [range.start, range.end];
    if (!start || !end) return uri;
    const ends = new vscode.Range(start.line, start.character, end.line, end.character);
    return new vscode.Location(uri, ends);
  } catch {
    return undefined;
  }
}

const reviveUri = (uri: vscode.Uri): vscode.Uri =>
  typeof uri.with === 'function' ? uri : vscode.Uri.from(uri);

import vscode = require('vscode');

type Problems = [vscode.Uri, vscode.Diagnostic[]][];

/** VS Code makes the reference's id of its filter: `uri:owner:severity:line:column`. */
const FILTER = /^([a-z][\w+.-]*:(?:\/\/[^/]*)?[^:]*)?:.*:([1248]?):(\d*):(\d*)$/i;
/** By `DiagnosticSeverity`. The filter has 8, 4, 2 and 1 for these. */
const SEVERITIES = ['error', 'warning', 'info', 'hint'];

/** A line for each problem that a reference stands for, the most severe first. */
export function formatProblems(id: string, given: Problems): string {
  const lines = (findProblems(id) ?? given)
    .flatMap(([uri, diagnostics]) => diagnostics.map((diagnostic) => ({ uri, diagnostic })))
    .sort((a, b) => a.diagnostic.severity - b.diagnostic.severity)
    .map(({ uri, diagnostic: { range, severity, message, source, code } }) => {
      const place = `${uri.fsPath}:${range.start.line + 1}:${range.start.character + 1}`;
      const origin = [source, typeof code === 'object' ? code?.value : code].filter(Boolean);
      const suffix = origin.length ? ` (${origin.join(' ')})` : '';
      return `${place}: ${SEVERITIES[severity]}: ${message}${suffix}`;
    });
  if (!lines.length) throw new Error('no such problem is reported now');
  return lines.join('\n');
}

/** The reference's own list is empty unless the extension uses a proposed API. Its id is not. */
function findProblems(id: string): Problems | undefined {
  const [isFilter, file, severity, line, column] = FILTER.exec(id) ?? [];
  if (!isFilter) return undefined;
  // In a remote window the id has the window's scheme, and the extension sees `file`.
  const toPath = (uri: vscode.Uri): string => vscode.Uri.file(uri.path).fsPath;
  const path = file && toPath(vscode.Uri.parse(file));
  const mildest = severity ? 3 - Math.log2(Number(severity)) : Infinity;
  const matches = ({ severity, range: { start } }: vscode.Diagnostic): boolean =>
    severity <= mildest &&
    (!line || (start.line + 1 === Number(line) && start.character + 1 === Number(column)));
  return vscode.languages
    .getDiagnostics()
    .filter(([uri]) => !path || toPath(uri) === path)
    .map(([uri, diagnostics]) => [uri, diagnostics.filter(matches)]);
}

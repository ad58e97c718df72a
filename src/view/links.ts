// Which links work. The page draws by this rule, and the extension checks each click by it again.

/** A `MarkdownString`'s `isTrusted`. */
export type Trust = boolean | { readonly enabledCommands: readonly string[] };

export type Link =
  | { kind: 'web' | 'file' }
  | { kind: 'anchor'; key: string }
  | { kind: 'command'; command: string; query: string };

/** What a link in markdown leads to, or nothing if it must stay text. */
export function parseLink(href: string, trust: Trust | undefined): Link | undefined {
  const [, scheme = '', rest = ''] = /^([a-z][a-z\d+.-]*):(.*)$/is.exec(href) ?? [];
  switch (scheme.toLowerCase()) {
    case 'http':
    case 'https':
    case 'mailto':
      return { kind: 'web' };
    case 'anchor':
      return { kind: 'anchor', key: `anchor:${rest}` };
    case 'command': {
      const [, command = '', query = ''] = /^([^?]*)\??(.*)$/s.exec(rest)!;
      const trusted = typeof trust === 'object' ? trust.enabledCommands.includes(command) : trust;
      return trusted === true ? { kind: 'command', command, query } : undefined;
    }
    // Not a file on another host: to open one, Windows would sign in there.
    case 'file':
      return /^\/\/\/(?![/\\]|%2f|%5c)/i.test(rest) ? { kind: 'file' } : undefined;
    case '':
      return /^(#|$|([/\\]|%2f|%5c){2})/i.test(href) ? undefined : { kind: 'file' };
    default:
      return undefined;
  }
}

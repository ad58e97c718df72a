import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import * as v from 'valibot';
import { quote, toIdentifier } from '../code';
import type { Migration, Step } from '../Migration';
import type { Participant } from '../participants';
import type { EditedFile } from './EditedFile';

type Export = 'chatViews' | 'activation' | 'openChat';

const HEADER = '// What the files of this extension share to reach its chat views.';

/**
 * A new file for the author to create. It imports none of theirs, so any of them can import it
 * without a circle.
 */
export class SharedModule {
  readonly path: string;
  private readonly existing?: string;
  private readonly used = new Set<Export>();

  /** @param beside The file whose folder and language it gets. */
  constructor(
    private readonly migration: Migration,
    private readonly beside: EditedFile,
  ) {
    const ending = posix.extname(beside.path).replace(/x$/, '');
    for (let number = 1; ; number++) {
      this.path = posix.join(
        posix.dirname(beside.path),
        `chatViews${number > 1 ? number : ''}${ending}`,
      );
      const file = join(migration.manifest.folder, this.path);
      this.existing = existsSync(file) ? readFileSync(file, 'utf8') : undefined;
      if (this.existing?.includes(HEADER) !== false) break;
    }
  }

  /** Imports one of its exports, and gives what that is called there. */
  use(name: Export, file: EditedFile): string {
    if (name === 'openChat') this.used.add('chatViews');
    this.used.add(name);
    const isEsm = this.migration.manifest.get(['type'], v.unknown()) === 'module';
    return file.import(name, file.getSpecifier(this.path, isEsm));
  }

  /** Whether any file needs it, now or since an earlier run. */
  has(name: Export): boolean {
    return this.used.has(name) || this.existed(name);
  }

  listSteps(): Step[] {
    const { library, participants } = this.migration;
    const { isTypeScript, isCommonJs, indent } = this.beside;
    const keys = participants.map(toIdentifier);
    const isComplete =
      [...this.used].every((name) => this.existed(name)) &&
      (!this.has('chatViews') || keys.every((key) => this.existing?.includes(key)));
    if (isComplete) return [];

    const start = isCommonJs ? '' : 'export ';
    const writeObject = (name: Export, comment: string, type: string): string[] =>
      isTypeScript
        ? [`/** ${comment} */`, `${start}const ${name} = {} as ${type};`]
        : [`/** ${comment} */`, `${start}const ${name} = /** @type {${type}} */ ({});`];
    const view = `import(${quote(`${library}/view`)}).ChatView`;
    const parts: Record<Export, string[]> = {
      chatViews: writeObject(
        'chatViews',
        'Each is set when its view is registered.',
        `Record<${keys.map(quote).join(' | ')}, ${isTypeScript ? 'ChatView' : view}>`,
      ),
      activation: writeObject(
        'activation',
        'Set when activate starts.',
        "{ context: import('vscode').ExtensionContext }",
      ),
      openChat: writeOpenChat(participants, start, isTypeScript),
    };
    const names = (Object.keys(parts) as Export[]).filter((name) => this.has(name));
    const lines = [
      HEADER,
      ...(isTypeScript && this.has('chatViews')
        ? [`import type { ChatView } from ${quote(`${library}/view`)};`]
        : []),
      ...(this.has('openChat')
        ? [isCommonJs ? "const vscode = require('vscode');" : "import * as vscode from 'vscode';"]
        : []),
      ...names.flatMap((name) => ['', ...parts[name]]),
      ...(isCommonJs ? ['', `module.exports = { ${names.join(', ')} };`] : []),
    ];
    const text = this.existing ? `Replace all of ${this.path} with:` : `Create ${this.path}:`;
    return [{ text, code: lines.join('\n').replaceAll('\t', indent) }];
  }

  private existed(name: Export): boolean {
    return new RegExp(`(const|function) ${name}\\b`).test(this.existing ?? '');
  }
}

/** For a query that is known only when the code runs. */
function writeOpenChat(
  participants: readonly Participant[],
  start: string,
  isTypeScript: boolean,
): string[] {
  const type = (text: string) => (isTypeScript ? text : '');
  const given =
    '{ query?: string; inputValue?: string; isPartialQuery?: boolean; attachFiles?: [] }';
  const rows = participants.map((one) => {
    const commands = one.commands.map(({ name }) => quote(`/${name}`)).join(', ');
    return `\t\t{ mention: ${quote(`@${one.name.toLowerCase()}`)}, view: chatViews.${toIdentifier(one)}, commands: [${commands}]${commands ? '' : type(' as string[]')} },`;
  });
  return [
    "/** Runs a command that opens VS Code's chat, or opens our own view if the query is for that. */",
    `${start}async function openChat(id${type(': string')}, options${type('?: unknown')})${type(': Promise<void>')} {`,
    `\tconst given = ${type('(')}typeof options === 'string' ? { query: options } : options ?? {}${type(`) as ${given}`)};`,
    "\tconst query = (given.query ?? given.inputValue ?? '').trimStart();",
    "\tconst [first = '', second = ''] = query.split(/\\s+/);",
    '\tconst own = [',
    ...rows,
    '\t].find(({ mention }) => mention === first.toLowerCase());',
    '\tif (!own) return vscode.commands.executeCommand(id, options);',
    '',
    '\tconst hasCommand = own.commands.includes(second);',
    "\tconst text = query.replace(hasCommand ? /^\\S+\\s+\\S+\\s*/ : /^\\S+\\s*/, '');",
    '\tconst more = { ...(hasCommand && { command: second.slice(1) }), attachments: given.attachFiles ?? [] };',
    '\tif (/newChat$/i.test(id)) await own.view.show({ newChat: true });',
    '\tif (given.isPartialQuery || !(text || hasCommand)) await own.view.show({ draft: text, ...more });',
    '\telse void own.view.ask(text, more);',
    '}',
  ];
}

import vscode = require('vscode');
import { getErrorMessage } from '../../util/errors';
import { SCRIPT } from './page.generated';
import type { Grammar } from './shared';

interface Contributions {
  languages?: { id: string; aliases?: string[]; extensions?: string[] }[];
  grammars?: { language?: string; scopeName: string; path: string }[];
}

/**
 * Colours code in a chat view by the TextMate grammars in the extension's `contributes.grammars`. A
 * block may name its language by the id, an alias or a file extension. Pass this function as the
 * view's `grammars`.
 *
 * @returns A script for the view's page.
 * @example
 * import { contributedGrammars } from 'chat-turn-machine/view/grammars';
 *
 * registerChatView(context, 'db.chat', { handler, grammars: contributedGrammars });
 */
export async function contributedGrammars(context: vscode.ExtensionContext): Promise<string> {
  const { languages = [] } = readContributions(context.extension);
  const findNames = (language: string) => {
    const { aliases = [], extensions = [] } = languages.find(({ id }) => id === language) ?? {};
    const names = [language, ...aliases, ...extensions.map((ending) => ending.slice(1))];
    return names.map((name) => name.toLowerCase());
  };

  const grammars: Grammar[] = [];
  for (const entry of listGrammars(context.extension, context.extensionUri)) {
    grammars.push(await readGrammar(entry, entry.language ? findNames(entry.language) : []));
  }
  if (!grammars.length) throw new Error('package.json has no contributes.grammars.');

  // A dialect's grammar often includes that of its base language, from another extension.
  const installed = vscode.extensions.all.flatMap((one) => listGrammars(one, one.extensionUri));
  for (const { text } of grammars) {
    for (const [, included] of text.matchAll(/include(?:"\s*:\s*"|<\/key>\s*<string>)([\w.-]+)/g)) {
      const matches = ({ scopeName }: { scopeName: string }) => scopeName === included;
      const found = !grammars.some(matches) && installed.find(matches);
      if (found) grammars.push(await readGrammar(found, []));
    }
  }
  // A grammar may well hold "</script>".
  const json = JSON.stringify(grammars).replaceAll('<', '\\u003c');
  return `globalThis.contributedGrammars = ${json};\n${SCRIPT}`;
}

const readContributions = (extension: vscode.Extension<unknown>): Contributions =>
  extension.packageJSON.contributes ?? {};

const listGrammars = (extension: vscode.Extension<unknown>, folder: vscode.Uri) =>
  (readContributions(extension).grammars ?? []).map((entry) => ({ ...entry, folder }));

async function readGrammar(
  { scopeName, folder, path }: ReturnType<typeof listGrammars>[number],
  names: string[],
): Promise<Grammar> {
  const uri = vscode.Uri.joinPath(folder, path);
  try {
    const text = new TextDecoder().decode(await vscode.workspace.fs.readFile(uri));
    // The page could not say which file is broken.
    if (path.endsWith('.json')) JSON.parse(text);
    return { scopeName, path, text, names };
  } catch (cause) {
    const message = vscode.l10n.t(
      'The grammar {0} cannot be read: {1}',
      uri.fsPath,
      getErrorMessage(cause),
    );
    throw new Error(message, { cause });
  }
}

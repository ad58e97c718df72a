import vscode = require('vscode');
import type { InputData } from './protocol';
import { describeResource, type Resource } from './resources';

/** The picker lists this many of the workspace's files. Browse reaches the others. */
const MAX_LISTED_FILES = 10_000;

const toKey = (resource: Resource): string =>
  'uri' in resource ? `${resource.uri} ${JSON.stringify(resource.range)}` : `${resource}`;

/** What the user has attached to the question that they are typing. */
export class Attachments {
  private readonly attached = new Map<string, Resource>();

  describe(): Pick<InputData, 'attachments' | 'suggestion'> {
    const [current] = listCurrent();
    return {
      attachments: [...this.attached].map(([action, one]) => ({
        ...describeResource(one),
        action,
      })),
      suggestion:
        current && !this.attached.has(toKey(current)) ? describeResource(current) : undefined,
    };
  }

  add(resources: readonly Resource[]): void {
    for (const resource of resources) this.attached.set(toKey(resource), resource);
  }

  addSuggestion(): void {
    this.add(listCurrent().slice(0, 1));
  }

  remove(key: string): void {
    this.attached.delete(key);
  }

  takeAll(): Resource[] {
    const all = [...this.attached.values()];
    this.attached.clear();
    return all;
  }

  async pick(): Promise<void> {
    const picked = await vscode.window.showQuickPick(listChoices(), {
      placeHolder: vscode.l10n.t('Search for a file to attach'),
      matchOnDescription: true,
    });
    if (!picked) return;
    const browse = () => vscode.window.showOpenDialog({ canSelectMany: true });
    this.add(picked.resource ? [picked.resource] : ((await browse()) ?? []));
  }
}

/** The active editor's selection, if it has one, and its file. */
function listCurrent(): Resource[] {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return [];
  const { uri } = editor.document;
  const { start, end, isEmpty } = editor.selection;
  return isEmpty ? [uri] : [new vscode.Location(uri, new vscode.Range(start, end)), uri];
}

async function listChoices(): Promise<(vscode.QuickPickItem & { resource?: Resource })[]> {
  const toChoice = (resource: Resource) => {
    const { label, icon, tooltip } = describeResource(resource);
    return {
      label: `$(${icon}) ${label}`,
      description: tooltip === label ? '' : tooltip,
      resource,
    };
  };
  const current = listCurrent().map((resource) => ({
    ...toChoice(resource),
    description:
      'uri' in resource ? vscode.l10n.t('Current selection') : vscode.l10n.t('Current file'),
  }));
  // A pattern of our own would replace the user's, so theirs are put together.
  const excluded = ['files', 'search'].flatMap((section) =>
    Object.entries(vscode.workspace.getConfiguration(section).get<object>('exclude') ?? {})
      .filter(([pattern, isOn]) => isOn === true && !pattern.includes('{'))
      .map(([pattern]) => pattern),
  );
  const files = await vscode.workspace.findFiles('**', `{${excluded.join()}}`, MAX_LISTED_FILES);
  return [
    ...current,
    { label: `$(folder-opened) ${vscode.l10n.t('Browse…')}`, alwaysShow: true },
    ...files.sort((a, b) => (a.path < b.path ? -1 : 1)).map(toChoice),
  ];
}

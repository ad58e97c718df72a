// Finding a file of the workspace to attach.
import vscode = require('vscode');
import { describeActive, listActiveResources } from '../attachments';
import { describeResource, type Resource } from '../resources';

/** The picker lists this many of the workspace's files. Browse reaches the others. */
const MAX_LISTED = 10_000;
/** Completion picks its best from this many. */
const MAX_MATCHES = 500;

function findFiles(
  pattern: string,
  limit: number,
  token?: vscode.CancellationToken,
): Thenable<vscode.Uri[]> {
  // A pattern of our own would replace the user's, so theirs are put together.
  const excluded = ['files', 'search'].flatMap((section) =>
    Object.entries(vscode.workspace.getConfiguration(section).get<object>('exclude') ?? {})
      .filter(([glob, isOn]) => isOn === true && !glob.includes('{'))
      .map(([glob]) => glob),
  );
  return vscode.workspace.findFiles(pattern, `{${excluded.join()}}`, limit, token);
}

/** The files whose path ends in a name with this text, in any case. Short names come first. */
export async function searchFiles(
  query: string,
  token: vscode.CancellationToken,
): Promise<vscode.Uri[]> {
  const glob = query
    .replace(/\\/g, '/')
    .replace(/[*?[\]{},!()]/g, '?')
    .replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);
  const files = await findFiles(glob ? `**/*${glob}*` : '**/*', MAX_MATCHES, token);
  const nameLength = ({ path }: vscode.Uri): number => path.length - path.lastIndexOf('/');
  return files.sort((a, b) => nameLength(a) - nameLength(b) || (a.path < b.path ? -1 : 1));
}

export async function pickFiles(): Promise<Resource[]> {
  const picked = await vscode.window.showQuickPick(listChoices(), {
    placeHolder: vscode.l10n.t('Search for a file to attach'),
    matchOnDescription: true,
  });
  if (!picked) return [];
  if (picked.resource) return [picked.resource];
  return (await vscode.window.showOpenDialog({ canSelectMany: true })) ?? [];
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
  const files = await findFiles('**', MAX_LISTED);
  return [
    ...listActiveResources().map((one) => ({ ...toChoice(one), description: describeActive(one) })),
    { label: `$(folder-opened) ${vscode.l10n.t('Browse…')}`, alwaysShow: true },
    ...files.sort((a, b) => (a.path < b.path ? -1 : 1)).map(toChoice),
  ];
}

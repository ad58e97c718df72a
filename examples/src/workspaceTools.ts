import { defineTool } from 'chat-turn-machine';
import * as vscode from 'vscode';
import * as z from 'zod';
import { inWorkspace } from './workspacePath';

const { fs } = vscode.workspace;

const MAX_FILE_BYTES = 16_000_000;
const MAX_MATCHES = 50;
const NOT_SEARCHED = ['.git', '.cache', 'node_modules', 'dist'];

async function listNames(path?: string): Promise<string> {
  const entries = await fs.readDirectory(await inWorkspace(path));
  const names = entries.map(([name, type]) =>
    type & vscode.FileType.Directory ? `${name}/` : name,
  );
  return names.sort().join('\n') || 'The folder is empty.';
}

async function readText(uri: vscode.Uri): Promise<string> {
  const { size } = await fs.stat(uri);
  if (size > MAX_FILE_BYTES) throw new Error(`The file has ${size} bytes, which is too many.`);
  const bytes = await fs.readFile(uri);
  if (bytes.includes(0)) throw new Error('The file is not UTF-8 text.');
  return new TextDecoder().decode(bytes);
}

async function findLines(text: string, token: vscode.CancellationToken): Promise<string> {
  const matches: string[] = [];
  const skipped: string[] = [];
  const folders = [{ uri: await inWorkspace(), prefix: '' }];
  for (const { uri: folder, prefix } of folders) {
    for (const [name, type] of await fs.readDirectory(folder).then(undefined, () => [])) {
      if (token.isCancellationRequested) throw new vscode.CancellationError();
      const uri = vscode.Uri.joinPath(folder, name);
      // A link has a further bit in its type, so it is neither of these and is not followed.
      if (type === vscode.FileType.Directory && !NOT_SEARCHED.includes(name)) {
        folders.push({ uri, prefix: `${prefix}${name}/` });
      }
      if (type !== vscode.FileType.File) continue;
      const content = await readText(uri).catch(
        (error: Error) => void skipped.push(`${prefix}${name}: ${error.message}`),
      );
      for (const [index, line] of (content?.split('\n') ?? []).entries()) {
        if (!line.toLowerCase().includes(text.toLowerCase())) continue;
        if (matches.length === MAX_MATCHES) return [...matches, 'There are more.'].join('\n');
        matches.push(`${prefix}${name}:${index + 1}: ${line.trim().slice(0, 200)}`);
      }
    }
  }
  if (!skipped.length) return matches.join('\n') || 'No line holds that text.';
  const found = matches.length
    ? matches
    : ['No line of the files that were searched holds that text.'];
  return [
    ...found,
    `Files that were skipped: ${skipped.length}`,
    ...skipped.slice(0, MAX_MATCHES),
  ].join('\n');
}

export const listFolder = defineTool({
  name: 'guide_list_folder',
  title: 'List Folder',
  description: 'Lists a folder of the workspace. The names of folders end in a slash.',
  inputSchema: z.object({
    path: z.string().describe('Relative to the workspace. Default: its top.').optional(),
  }),
  progress: () => 'Listing a folder',
  invoke: ({ input }) => listNames(input.path),
});

export const readFile = defineTool({
  name: 'guide_read_file',
  title: 'Read File',
  description: 'Reads a text file of the workspace.',
  inputSchema: z.object({ path: z.string().describe('Relative to the workspace.') }),
  progress: () => 'Reading a file',
  invoke: async ({ input }) => readText(await inWorkspace(input.path)),
});

export const search = defineTool({
  name: 'guide_search',
  title: 'Search Workspace',
  description: 'Finds the lines in the workspace that hold a text, ignoring case.',
  inputSchema: z.object({ text: z.string().min(1) }),
  progress: () => 'Searching the workspace',
  invoke: ({ input }, token) => findLines(input.text, token),
});

/** Not registered: only the guide writes files, and only when a person allows it. */
export const writeFile = defineTool({
  name: 'guide_write_file',
  title: 'Write File',
  description: 'Creates or replaces a text file in the workspace.',
  inputSchema: z.object({
    path: z.string().describe('Relative to the workspace.'),
    content: z.string(),
  }),
  needsApproval: true,
  describe: ({ path }) => describeWrite(path),
  async invoke({ input: { path, content } }) {
    await fs.writeFile(await inWorkspace(path), new TextEncoder().encode(content));
    return `Wrote ${path}.`;
  },
});

/** What the user should know before allowing a write. */
async function describeWrite(path: string): Promise<string> {
  const uri = await inWorkspace(path).catch(() => undefined);
  if (!uri) return 'It will be refused, as that path is not inside the workspace.';
  return fs.stat(uri).then(
    ({ size }) => `This would replace an existing file of ${size} bytes.`,
    () => 'This creates a new file.',
  );
}

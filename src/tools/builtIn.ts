import { getOrCreate } from '../util/collections';
import { cutMiddle } from '../util/cut';
import { defineTool } from './defineTool';
import { readPage } from './readPage';
import type { Tool } from './tool';
import { ToolIndex } from './ToolIndex';
import { FIND_TOOLS, READ_MORE, type Toolset } from './Toolset';

/** What the built-in tools need of their turn. */
interface ToolHost {
  toolset(): Toolset;
  wholeText(id: string): Promise<string | undefined>;
  found(names: string[]): void;
}

const FOUND_AT_ONCE = 5;
const DESCRIPTION_CHARS = 240;
/** More than this is seldom wanted, and would push earlier results out. */
const MAX_PAGE_TOKENS = 8000;

/** The tools with which a model reaches what its window has no room for. */
export function builtInTools(host: ToolHost): Tool[] {
  const indexes = new WeakMap<Toolset, ToolIndex>();

  const readMore = defineTool<{ id: string; search?: string; line?: number }>({
    name: READ_MORE,
    description:
      'Reads the part of a result or attachment that was left out. Its marker gives the id.',
    inputSchema: {
      type: 'object',
      properties: {
        id: { type: 'string' },
        search: { type: 'string', description: 'Plain text to find.' },
        line: { type: 'integer', description: 'The line to start at, from 1.' },
      },
      required: ['id'],
    },
    async invoke({ input: { id, ...query }, tokenizationOptions }) {
      const text = await host.wholeText(id);
      if (text === undefined) {
        throw new Error(`Nothing has the id "${id}". Take one from a marker.`);
      }
      const { tokenBudget, countTokens } = tokenizationOptions!;
      return readPage(text, query, Math.min(tokenBudget, MAX_PAGE_TOKENS), countTokens);
    },
  });

  const findTools = defineTool<{ query: string }>({
    name: FIND_TOOLS,
    description:
      'There are more tools than you have been shown. Describe what you need to do, or name a ' +
      'tool, and the best matches become available.',
    inputSchema: { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] },
    invoke({ input: { query } }) {
      const toolset = host.toolset();
      const index = getOrCreate(indexes, toolset, () => new ToolIndex(toolset.tools));
      const names = index.search(query, FOUND_AT_ONCE);
      if (!names.length) return 'No tool matches. Try other words.';
      host.found(names);
      const lines = names.map((name) => {
        const description = String(toolset.get(name)!.description ?? '').replace(/\s+/g, ' ');
        return `- ${toolset.sentName(name)}: ${cutMiddle(description, DESCRIPTION_CHARS, ' ')}`;
      });
      return ['You can now call these tools, the best match first:', ...lines].join('\n');
    },
  });

  return [readMore, findTools];
}

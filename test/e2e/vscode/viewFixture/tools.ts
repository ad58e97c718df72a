import { defineAgentTool, defineTool } from '../../../../src';

/** What the tools and commands have done. */
export const marks = [];

const takesSql = {
  inputSchema: { type: 'object', properties: { sql: { type: 'string' } }, required: ['sql'] },
  describe: ({ sql }) => ({ language: 'sql', code: sql }),
};

export const query = defineTool({
  name: 'birds_query',
  title: 'Query the Database',
  description: 'Reads rows.',
  ...takesSql,
  invoke: () => [
    { species: 'Grey heron', day: '3 May', copies: 2 },
    { species: 'Kingfisher', day: '9 May', copies: 2 },
  ],
});

export const change = defineTool({
  name: 'birds_change',
  title: 'Change the Database',
  description: 'Changes rows.',
  ...takesSql,
  needsApproval: true,
  invoke: () => (marks.push('changed'), 'Changed 2 rows.'),
});

const simple = (name, title, invoke) => defineTool({ name, title, description: title, invoke });

export const TOOLS = [
  query,
  change,
  simple('save', 'Save the Report', () => Promise.reject(new Error('The disk is full.'))),
  simple('read_log', 'Read the Log', () => `${'A wren sang.\n'.repeat(800_000)}The last line.`),
  defineAgentTool({
    name: 'ask_warden',
    title: 'Ask the Warden',
    description: 'Hands a task to the warden.',
    tools: [query, change],
  }),
];

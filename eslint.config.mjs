import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** The folders that each folder of `src` may import from. docs/architecture.md draws this. */
const MAY_IMPORT = {
  text: [],
  model: ['text'],
  record: ['text', 'machines'],
  journal: ['text', 'record', 'machines'],
  elements: ['text', 'model', 'record'],
  tools: ['text', 'model', 'record'],
  prompt: ['text', 'model', 'record', 'elements'],
  states: ['text', 'machines'],
  inspector: ['text', 'model', 'record', 'journal', 'prompt', 'machines'],
  observers: ['text', 'record', 'journal'],
  actors: ['text', 'model', 'record', 'journal', 'prompt', 'tools', 'machines'],
  turn: [
    'text',
    'model',
    'record',
    'journal',
    'tools',
    'states',
    'actors',
    'observers',
    'machines',
  ],
  testing: ['text', 'model', 'record', 'journal', 'tools', 'turn', 'actors', 'machines'],
  compat: ['text', 'model', 'record', 'elements', 'prompt', 'tools'],
};

/** Types only: `turn` loads the inspector lazily, and states name what the record stores. */
const MAY_IMPORT_TYPES = {
  turn: ['inspector', 'prompt'],
  actors: ['inspector', 'observers', 'states', 'turn'],
  states: ['record', 'model'],
  journal: ['model'],
  record: ['model'],
  testing: ['states'],
};

const FOLDERS = [...Object.keys(MAY_IMPORT), 'machines'];
const restrict = (...patterns) => ({
  '@typescript-eslint/no-restricted-imports': ['error', { patterns }],
});

const importRules = Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
  files: [`src/${folder}/**`],
  rules: restrict(
    ...FOLDERS.filter((other) => other !== folder && !allowed.includes(other)).map((other) => ({
      regex: `^(\\.\\./)+${other}/`,
      allowTypeImports: MAY_IMPORT_TYPES[folder]?.includes(other) ?? false,
      message: `src/${folder} may import only from: ${allowed.join(', ') || 'itself'}.`,
    })),
    { regex: '^(\\.\\./)+index$|^chat-turn-machine', message: 'Import the file itself.' },
    ...(folder === 'journal' ? [{ regex: '^vscode$', message: 'The journal is plain data.' }] : []),
    ...(folder === 'testing'
      ? []
      : [{ regex: '^node:', message: 'This code also runs in web extensions.' }]),
  ),
}));

export default defineConfig(
  { ignores: ['**/dist/', '.cache/', 'test/docs/generated/'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      curly: ['error', 'multi-line'],
      eqeqeq: 'error',
      // For `import * as`, tsc would copy the module and add 700 bytes of helpers to each file.
      '@typescript-eslint/no-require-imports': ['error', { allowAsImport: true }],
      '@typescript-eslint/no-unused-vars': [
        'error',
        { argsIgnorePattern: '^_', ignoreRestSiblings: true },
      ],
    },
  },
  {
    files: ['machines/**/*.ts', 'src/**/*.{ts,tsx}'],
    languageOptions: { parserOptions: { project: './tsconfig.build.json' } },
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts', '.tsx'],
      'import-x/resolver-next': [createNodeResolver({ extensions: ['.ts', '.tsx', '.js'] })],
    },
    rules: {
      '@typescript-eslint/no-floating-promises': 'error',
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
    },
  },
  {
    files: ['machines/**'],
    rules: restrict({ regex: '^(?!xstate$|\\./)', message: 'machines imports xstate only.' }),
  },
  importRules,
  {
    files: ['test/**'],
    rules: {
      '@typescript-eslint/no-require-imports': 'off',
      '@typescript-eslint/no-unused-expressions': 'off',
    },
  },
);

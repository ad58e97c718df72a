import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import globals from 'globals';
import { basename, dirname } from 'node:path';
import tseslint from 'typescript-eslint';

/** The folders of `src`, lowest first. Each may import only from those before it, types too. */
const LAYERS = [
  'util',
  'providers',
  'record',
  'elements/copies',
  'prompt/attachments',
  'elements',
  'tools',
  'prompt',
  'turn/state',
  'states',
  'inspector',
  'turn',
  'hosts',
  'models',
  'view',
  'compat',
  'testing',
  'cli',
];

/** A folder's files, but for those of a layer that lies inside it. */
const filesIn = (layer) => {
  const inner = LAYERS.filter((other) => dirname(other) === layer).map((path) => basename(path));
  return `./src/${layer}/${inner.length ? `!(${inner.join('|')}){,/**}` : '**'}`;
};

const upwardImports = LAYERS.slice(0, -1).map((layer, index) => ({
  target: filesIn(layer),
  from: [...LAYERS.slice(index + 1).map(filesIn), ...(layer === 'view' ? [] : ['./src/index.t*'])],
  message: `src/${layer} may import only from the folders before it in LAYERS.`,
}));

const forbid = (files, regex, message, ignores = []) => ({
  files,
  ignores,
  rules: { 'no-restricted-imports': ['error', { patterns: [{ regex, message }] }] },
});

const CHAT_API = '/^(lm$|chat$|LanguageModel|Chat)/';

/** The ways to take a value of the chat API from `vscode`. Its types are free to use. */
const chatApiValues = [
  `:not(TSInterfaceHeritage, TSClassImplements) > MemberExpression[object.name=vscode][property.name=${CHAT_API}]`,
  `VariableDeclarator[init.name=vscode] > ObjectPattern > Property[key.name=${CHAT_API}]`,
  `ImportDeclaration[source.value=vscode][importKind=value] > [importKind=value][imported.name=${CHAT_API}]`,
].map((selector) => ({
  selector,
  message: 'Other editors lack this, or have a stub. Take it from src/util/chatApi.ts.',
}));

export default defineConfig(
  { ignores: ['**/dist/', '.cache/', 'src/**/page.generated.ts', 'test/e2e/docs/generated/'] },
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
    languageOptions: {
      parserOptions: { project: ['./tsconfig.build.json', './src/**/browser/tsconfig.json'] },
    },
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts', '.tsx'],
      'import-x/resolver-next': [createNodeResolver({ extensions: ['.ts', '.tsx', '.js'] })],
    },
    rules: {
      '@typescript-eslint/no-floating-promises': 'error',
      'import-x/no-restricted-paths': ['error', { zones: upwardImports }],
    },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    ignores: ['src/util/chatApi.ts', 'src/testing/**'],
    rules: { 'no-restricted-syntax': ['error', ...chatApiValues] },
  },
  forbid(['src/**'], '^node:', 'This code also runs in web extensions.', ['src/{testing,cli}/**']),
  forbid(['src/turn/state/**'], '^(node:|vscode$)', "A turn's state is plain data."),
  forbid(['machines/**'], '^(?!xstate$|\\./)', 'machines imports xstate only.'),
  {
    files: ['test/**'],
    rules: {
      '@typescript-eslint/no-require-imports': 'off',
      '@typescript-eslint/no-unused-expressions': 'off',
    },
  },
);

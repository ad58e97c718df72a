/*! Bundles vscode-textmate (MIT, © Microsoft Corporation), @shikijs/engine-javascript (MIT, © Pine Wu,
 * Anthony Fu), and oniguruma-to-es with oniguruma-parser and regex (MIT, © Steven Levithan). */
// Runs before the view's own script. The patterns are translated to JavaScript's, since Oniguruma
// itself would add half a megabyte of WebAssembly.
import { createJavaScriptRegexEngine } from '@shikijs/engine-javascript';
import { INITIAL, parseRawGrammar, Registry, type IGrammar, type IOnigLib } from 'vscode-textmate';
import type { Colour, Grammar, GrammarGlobals, Span } from '../shared';

/** What is left of a block after this time stays plain. */
const MAX_MS = 500;

/** The first that matches a scope gives its kind, as in VS Code's default themes. */
const KINDS = Object.entries({
  comment: /^comment/,
  string: /^string/,
  number: /^constant\.numeric/,
  operator: /^keyword\.operator(?!\.(word|logical|expression|new))|^meta\.embedded/,
  keyword: /^(keyword|storage|constant\.(language|character)|variable\.language|entity\.name\.tag)/,
  title: /^(entity\.name|support)\.function|^markup\.heading/,
  type: /^(entity\.name|support)\.(type(?!\.property-name)|class|namespace)/,
  variable: /^(variable|support|constant|entity)/,
  addition: /^markup\.inserted/,
  deletion: /^markup\.deleted/,
});

/** The innermost scope that has a kind decides. */
const findKind = (scopes: string[]) =>
  scopes.map((scope) => KINDS.find(([, pattern]) => pattern.test(scope))?.[0]).findLast(Boolean);

function tokenize(grammar: IGrammar, code: string): Span[] {
  const end = performance.now() + MAX_MS;
  let stack = INITIAL;
  return code.split(/(?<=\n)/).flatMap((line) => {
    const left = end - performance.now();
    if (left <= 0) return { text: line };
    const text = line.replace(/\n$/, '');
    const { tokens, ruleStack } = grammar.tokenizeLine(text, stack, left);
    stack = ruleStack;
    const spans = tokens.map(({ startIndex, scopes }, index) => ({
      text: text.slice(startIndex, tokens[index + 1]?.startIndex),
      kind: findKind(scopes),
    }));
    return [...spans, { text: line.slice(text.length) }];
  });
}

async function load(grammars: Grammar[]): Promise<Colour> {
  const engine = createJavaScriptRegexEngine({ forgiving: true });
  const onigLib = {
    createOnigScanner: engine.createScanner,
    createOnigString: engine.createString,
  };
  const registry = new Registry({
    // Shiki declares the same interface with types of its own.
    onigLib: Promise.resolve(onigLib as unknown as IOnigLib),
    async loadGrammar(scope) {
      const found = grammars.find(({ scopeName }) => scopeName === scope);
      return found && parseRawGrammar(found.text, found.path);
    },
  });
  const byName = new Map<string, IGrammar | null>();
  for (const { scopeName, names } of grammars) {
    for (const name of names) byName.set(name, await registry.loadGrammar(scopeName));
  }
  return (code, language) => {
    const grammar = byName.get(language);
    return grammar ? tokenize(grammar, code) : undefined;
  };
}

const globals = globalThis as GrammarGlobals;
globals.colourByGrammar = load(globals.contributedGrammars!);

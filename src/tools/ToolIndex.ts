import MiniSearch from 'minisearch';
import type * as vscode from 'vscode';
import { asObject } from '../providers/schemaRefs';
import { toJson } from '../util/json';
import { matchToolName } from './matchToolName';

/** The Porter stemmer. Its last release for CommonJS has no types. */
// eslint-disable-next-line @typescript-eslint/no-require-imports
const stem = require('stemmer') as (word: string) => string;

const MAX_QUERY = 500;
const MAX_FIELD = 2000;
const STOP_WORDS =
  /^(an?|the|of|to|in|on|at|by|for|from|with|and|or|is|are|it|this|that|i|my|tools?)$/;

/** Finds tools by name, or by a plain description of a need. */
export class ToolIndex {
  private readonly names: string[];
  private readonly index = new MiniSearch({
    fields: ['name', 'description', 'input'],
    tokenize: splitWords,
    processTerm: (word) => (STOP_WORDS.test(word) ? null : stem(word)),
    searchOptions: {
      boost: { input: 0.3 },
      prefix: (term) => term.length > 3,
      fuzzy: (term) => term.length > 5 && 1,
    },
  });

  constructor(tools: readonly vscode.LanguageModelChatTool[]) {
    this.names = tools.map(({ name }) => name);
    this.index.addAll(
      tools.map(({ name, description, inputSchema }, id) => ({
        id,
        name,
        description: String(description ?? '').slice(0, MAX_FIELD),
        input: describeInput(inputSchema).slice(0, MAX_FIELD),
      })),
    );
  }

  /** The names of the best tools, best first. A tool that the query names always ranks first. */
  search(query: string, limit: number): string[] {
    const start = query.slice(0, MAX_QUERY);
    const whole = matchToolName(query.trim().replace(/^["'`#]|["'`]$/g, ''), this.names);
    // In a sentence, only a name that cannot be an ordinary word counts.
    const mentioned = (start.match(/[\w.-]*\w/g) ?? []).filter(
      (word) => /.[_.A-Z\d-]/.test(word) && this.names.includes(word),
    );
    const ranked = this.index.search(start).map(({ id }) => this.names[id as number]!);
    return [...new Set([...(whole ? [whole] : []), ...mentioned, ...ranked])].slice(0, limit);
  }
}

/** The words of a text or a name, in lower case, whether it is in `snake_case` or `camelCase`. */
function splitWords(text: string): string[] {
  const words = (text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).flatMap((word) => {
    // These scripts have no spaces, so each character and each pair stands for a word.
    if (/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(word)) {
      return (word.match(/[a-z\d]+|./giu) ?? []).flatMap((one, i, all) =>
        i ? [all[i - 1] + one, one] : [one],
      );
    }
    const parts = word.split(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u);
    return parts.length > 1 ? [word, ...parts] : parts;
  });
  return words.map((word) => word.toLowerCase());
}

function describeInput(schema: unknown): string {
  return Object.entries(asObject(asObject(schema).properties))
    .map(([name, field]) => {
      const { description, enum: values } = asObject(field);
      return `${name} ${typeof description === 'string' ? description : ''} ${values ? toJson(values) : ''}`;
    })
    .join(' ');
}

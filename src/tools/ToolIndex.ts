import MiniSearch from 'minisearch';
import type * as vscode from 'vscode';
import { asObject } from '../providers/schemaRefs';
import { toJson } from '../util/json';
import { matchToolName } from './matchToolName';
import { getSynonyms, expandAbbreviations, toSearchTerm, splitWords } from './searchTerms';

const MAX_QUERY = 500;
const MAX_FIELD = 2000;
/** What a match counts for, beside one of the query's own words in a name or description. */
const BOOST = { input: 0.3 };
const SYNONYM_WEIGHT = 0.75;
/** Below 1, so that to match several words counts for more than to match one everywhere. */
const DAMPING = 0.5;

/** Finds tools by name, or by a plain description of a need. */
export class ToolIndex {
  private readonly names: string[];
  private readonly index = new MiniSearch({
    fields: ['name', 'description', 'input'],
    tokenize: splitWords,
    processTerm: toSearchTerm,
    searchOptions: { boost: BOOST },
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

  /** The names of the best tools, best first. A tool's exact name always ranks first. */
  search(query: string, limit: number): string[] {
    const words = splitWords(expandAbbreviations(query.slice(0, MAX_QUERY))).filter(toSearchTerm);
    const scores = new Map<number, number>();
    for (const word of new Map(words.map((one) => [toSearchTerm(one), one])).values()) {
      for (const [id, score] of this.scoreWord(word)) scores.set(id, (scores.get(id) ?? 0) + score);
    }
    const ranked = [...scores].sort((a, b) => b[1] - a[1]).map(([id]) => this.names[id]!);
    return [...new Set([...this.findNamedTools(query), ...ranked])].slice(0, Math.max(0, limit));
  }

  /** A word counts once for a tool: by itself or by the best of its synonyms, never by their sum. */
  private scoreWord(word: string): Map<number, number> {
    const scores = new Map<number, number>();
    for (const one of [word, ...getSynonyms(word)]) {
      const own = one === word;
      const length = own ? toSearchTerm(word)!.length : 0;
      const loosely = { prefix: length > 3, fuzzy: length > 5 && 1 };
      for (const { id, score } of this.index.search(one.toLowerCase(), loosely)) {
        const weighted = score ** DAMPING * (own ? 1 : SYNONYM_WEIGHT);
        scores.set(id as number, Math.max(scores.get(id as number) ?? 0, weighted));
      }
    }
    return scores;
  }

  /** The tool that the query is the name of, and those that it names where no word could be meant. */
  private findNamedTools(query: string): string[] {
    const whole =
      matchToolName(query, this.names) ??
      matchToolName(query.trim().replace(/^["'`#]|["'`]$/g, ''), this.names);
    const mentioned = query.slice(0, MAX_QUERY).match(/[\w.-]*\w/g) ?? [];
    return [
      ...(whole ? [whole] : []),
      ...mentioned.filter((word) => /.[_.A-Z\d-]/.test(word) && this.names.includes(word)),
    ];
  }
}

function describeInput(schema: unknown): string {
  return Object.entries(asObject(asObject(schema).properties))
    .map(([name, field]) => {
      const { description, enum: values } = asObject(field);
      return `${name} ${typeof description === 'string' ? description : ''} ${values ? toJson(values) : ''}`;
    })
    .join(' ');
}

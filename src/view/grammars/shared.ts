// What the extension, the script of this entry and the view's page hand each other.

export interface Grammar {
  scopeName: string;
  /** Its ending says whether the text is JSON or a property list. */
  path: string;
  text: string;
  /** What a block of code may call its language, in lower case. None, if it is only included. */
  names: string[];
}

/** A piece of code. Its kind is one of highlight.js's, so that both have the same colours. */
export interface Span {
  text: string;
  kind?: string;
}

/** Gives nothing for a language that has no grammar. */
export type Colour = (code: string, language: string) => Span[] | undefined;

export interface GrammarGlobals {
  contributedGrammars?: Grammar[];
  colourByGrammar?: Promise<Colour>;
}

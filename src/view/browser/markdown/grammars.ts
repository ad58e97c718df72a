import type { Colour, GrammarGlobals } from '../../grammars/shared';

/** Knows no language, unless the script of `chat-turn-machine/view/grammars` has run. */
export let colourByGrammar: Colour = () => undefined;

export async function loadGrammars(): Promise<void> {
  colourByGrammar = (await (globalThis as GrammarGlobals).colourByGrammar) ?? colourByGrammar;
}

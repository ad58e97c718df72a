import type { Spend } from './Allowance';

/** From the places in a text where a part of a pattern may start, to those where it may end. */
type Part = (starts: Set<number>, text: string, spend: Spend) => Set<number>;

export type Pattern = (text: string, spend: Spend) => boolean;

const TOKEN =
  /\[(?:[^\]\\]|\\.)*\]|\\(?:[pu]\{[^}]*\}|ud[89ab]..\\ud[c-f]..|u[\da-f]{4}|x[\da-f]{2}|c[a-z]|.)|\((?:\?(?:[:=!]|<[=!]|<\w+>))?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gisu;
const QUANTIFIER = /^(?:([*+?])|\{(\d+)(,?)(\d*)\})/;
/** Without the `u` flag, JavaScript would misread these escapes and classes of other languages. */
const FOREIGN = /\\[^\W_bBdDsSwWfnrtvux]|\\[ux]\{|\[:/;

/**
 * A regular expression that takes counted steps. JavaScript's own engine backtracks, for minutes on
 * `^(\w+\s?)*$`, and cannot be stopped. So it matches only single characters here, and all the ways
 * through the pattern are followed at once. Throws if the pattern is not valid, or refers back.
 */
export function compilePattern(source: string, spend: Spend): Pattern {
  // A class of Unicode properties takes far longer to compile than to match.
  spend(source.length * 10 + (source.split(/\\p/i).length - 1) * 3000);
  const whole = nativeOf(source);
  const tokens: string[] = source.match(TOKEN) ?? [];
  if (tokens.some((token) => /^\\[1-9k]/.test(token))) throw new SyntaxError('A back reference.');

  const branching = tokens.filter((token) => QUANTIFIER.test(token));
  if (tokens[0] === '^' && branching.length < 2 && !tokens.some((token) => /^[(|]/.test(token))) {
    // There is next to nothing to backtrack over, so this common kind is checked on long texts too.
    const after = branching.length ? tokens.length - tokens.indexOf(branching[0]!) : 0;
    return (text, spend) => (spend(1 + (text.length * after) / 50), whole.test(text));
  }

  const part = parse(tokens, whole.flags);
  const anchored = tokens[0] === '^' && !tokens.includes('|');
  return (text, spend) =>
    part(anchored ? new Set([0]) : everywhere(text, spend), text, spend).size > 0;
}

/** JSON Schema asks for the `u` flag, which refuses harmless escapes such as `\-`. */
function nativeOf(source: string): RegExp {
  try {
    return new RegExp(source, 'u');
  } catch (error) {
    if (FOREIGN.test(source)) throw error;
    return new RegExp(source);
  }
}

function everywhere(text: string, spend: Spend): Set<number> {
  spend(text.length);
  const places = new Set([0]);
  let at = 0;
  for (const char of text) places.add((at += char.length));
  return places;
}

function parse(tokens: readonly string[], flags: string): Part {
  let at = 0;
  /** Reads up to and including the `)` of the group that is open. */
  const group = (): Part => {
    const branches: Part[][] = [[]];
    for (let token; (token = tokens[at++]) !== undefined && token !== ')';) {
      const parts = branches.at(-1)!;
      if (token === '|') branches.push([]);
      else if (QUANTIFIER.test(token)) parts.push(repeat(parts.pop(), token));
      else if (/^\(\?<?[=!]$/.test(token)) parts.push(lookAround(group(), token));
      else parts.push(token.startsWith('(') ? group() : single(new RegExp(token, `${flags}y`)));
    }
    return (starts, text, spend) => {
      const ends = new Set<number>();
      for (const parts of branches) {
        let places = starts;
        for (const part of parts) if ((places = part(places, text, spend)).size === 0) break;
        spend(1 + places.size);
        if (branches.length === 1) return places;
        for (const place of places) ends.add(place);
      }
      return ends;
    };
  };
  return group();
}

/** One character, or an assertion such as `$`. */
const single =
  (sticky: RegExp): Part =>
  (starts, text, spend) => {
    spend(1 + starts.size);
    const ends = new Set<number>();
    for (const start of starts) {
      sticky.lastIndex = start;
      if (sticky.test(text)) ends.add(sticky.lastIndex);
    }
    return ends;
  };

function repeat(part: Part | undefined, quantifier: string): Part {
  if (!part) throw new SyntaxError('Nothing to repeat.');
  const [, sign, least, comma, most] = QUANTIFIER.exec(quantifier)!;
  const min = sign ? Number(sign === '+') : Number(least);
  const max = sign ? (sign === '?' ? 1 : Infinity) : comma ? Number(most || Infinity) : min;
  return (starts, text, spend) => {
    let places = starts;
    for (let n = 0; n < min && places.size; n++) places = part(places, text, spend);
    spend(1 + places.size);
    const ends = new Set(places);
    // To reach a place again opens no new way, which is what keeps this from exploding.
    for (let n = min; n < max && places.size; n++) {
      const fresh = new Set<number>();
      for (const place of part(places, text, spend)) if (!ends.has(place)) fresh.add(place);
      for (const place of fresh) ends.add(place);
      spend(1 + fresh.size);
      places = fresh;
    }
    return ends;
  };
}

const lookAround =
  (part: Part, opening: string): Part =>
  (starts, text, spend) => {
    const behind = opening.includes('<') && part(everywhere(text, spend), text, spend);
    const holds = (at: number): boolean =>
      behind ? behind.has(at) : part(new Set([at]), text, spend).size > 0;
    spend(1 + starts.size);
    return new Set([...starts].filter((at) => holds(at) === opening.endsWith('=')));
  };

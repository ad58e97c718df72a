import { isObject, parseJson } from '../../util/json';

export interface TextCall {
  name: string;
  input: unknown;
}

/** What the chat templates of Qwen and Hermes, Granite, Llama and Mistral put before a call. */
const MARKERS = ['<tool_call>', '<tool_calls>', '<|tool_call|>', '<|python_tag|>', '[TOOL_CALLS]'];
const FUNCTION_TAG = '<function=';
const FENCE = /^```(?:json|tool_call|xml)?\s*([^]*?)\s*```$/;
const WRAPPERS = /^(```(json|tool_call|xml)?)?(\[(?=\{|$))?/;
const INPUT_KEYS = ['arguments', 'parameters'];
/** Enough of a response's start to tell whether it can be a call. */
const START_CHARS = 300;

/**
 * Finds the calls that a model wrote as text, because its server did not parse them. Only a
 * response that is nothing but calls counts, so an example amid prose stays text. Text is held back
 * only while it still starts like a call.
 */
export class TextCallFilter {
  private held: string | undefined;

  /** @param tools The names of the tools on offer. With none, all text passes. */
  constructor(private readonly tools: readonly string[]) {
    this.held = tools.length ? '' : undefined;
  }

  /** Returns the text that is now known to be no call. */
  push(piece: string): string {
    if (this.held === undefined) return piece;
    const text = this.held + piece;
    const isHeld = this.held.length > START_CHARS || startsLikeCall(text, this.tools);
    this.held = isHeld ? text : undefined;
    return isHeld ? '' : text;
  }

  /** Returns the calls that the response consists of, or else the text that was held back. */
  end(): { text: string; calls: TextCall[] } {
    const text = this.held ?? '';
    const calls = text.trim() ? parseCalls(text, this.tools) : undefined;
    return calls ? { text: '', calls } : { text, calls: [] };
  }
}

function startsLikeCall(text: string, tools: readonly string[]): boolean {
  const compact = text.slice(0, START_CHARS).replace(/\s/g, '');
  const mayStartWith = (start: string) => (opening: string) =>
    start.startsWith(opening) || opening.startsWith(start);
  if (['```json', '```tool_call', '```xml'].some((fence) => fence.startsWith(compact))) return true;
  const openings = [
    ...MARKERS,
    FUNCTION_TAG,
    ...tools.map((name) => `{"name":"${name}"`),
    ...INPUT_KEYS.map((key) => `{"${key}":`),
    '{"type":"function"',
  ];
  return openings.some(mayStartWith(compact.replace(WRAPPERS, '')));
}

function parseCalls(text: string, tools: readonly string[]): TextCall[] | undefined {
  const body = FENCE.exec(text.trim())?.[1] ?? text.trim();
  const marker = MARKERS.find((one) => body.startsWith(one));
  const pieces = marker
    ? body.split(marker).slice(1)
    : body.split(/(?<=<\/function>)|(?<=\})[;,]?\s*\n(?=\{\s*"name")/);
  const calls = pieces.flatMap((piece) =>
    parsePiece(piece.replace(/<\/tool_calls?>\s*$/, '').trim()),
  );
  // Without markup, it is only a tool's name that tells a call from an answer in JSON.
  const isMarked = !!marker || body.startsWith(FUNCTION_TAG);
  const isCall = (call?: TextCall): call is TextCall =>
    !!call && (isMarked || tools.includes(call.name));
  return (marker || calls.length) && calls.every(isCall) ? calls : undefined;
}

function parsePiece(text: string): (TextCall | undefined)[] {
  const [, name, body] =
    /^<function=([\w.-]+)>([^]*)<\/function>$/.exec(text) ??
    /^([\w.-]+)(?:\[ARGS\])?(\{[^]*)$/.exec(text) ??
    [];
  if (name === undefined) return [parseJson(text)].flat().map(readCall);
  const input = parseJson(body!) ?? parseParameters(body!);
  return [isObject(input) ? { name, input } : undefined];
}

function readCall(value: unknown): TextCall | undefined {
  if (!isObject(value)) return undefined;
  const call = isObject(value.function) ? value.function : value;
  const { name } = call;
  const hasOtherKeys = Object.keys(call).some(
    (key) => !['name', 'type', 'id', ...INPUT_KEYS].includes(key),
  );
  const given = call.arguments ?? call.parameters ?? {};
  const input = typeof given === 'string' ? parseJson(given) : given;
  return typeof name === 'string' && !hasOtherKeys && isObject(input) ? { name, input } : undefined;
}

/** Qwen's XML form. Its values are all strings, which the check of the input then converts. */
function parseParameters(body: string): object | undefined {
  const pieces = body.split('</parameter>');
  if (pieces.pop()!.trim()) return undefined;
  const matches = pieces.map((piece) => /^\s*<parameter=([^>]+)>\n?([^]*?)\n?$/.exec(piece));
  if (!matches.every((match) => match !== null)) return undefined;
  return Object.fromEntries(matches.map(([, key, value]) => [key!, value]));
}

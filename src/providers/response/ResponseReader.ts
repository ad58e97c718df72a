import { chatApi } from '../../util/chatApi';
import { isObject, parseObject, toJson } from '../../util/json';
import { isDataPart, type Thinking } from '../hostParts';
import { RepetitionDetector } from './RepetitionDetector';
import { TextCallFilter } from './TextCallFilter';
import { addThinking } from './thinking';
import { ThinkTagFilter } from './ThinkTagFilter';

/** Sorts the parts of one response into text, calls, reasoning and usage. */
export class ResponseReader {
  /** The answer so far, without reasoning or calls that came as text. */
  text = '';
  /** All that the model wrote, whatever it turned out to be. */
  raw = '';
  readonly calls: { callId: string; name: string; input: unknown }[] = [];
  readonly thinking: Thinking[] = [];
  usage?: ReturnType<typeof readUsage>;
  /** The model repeats one passage without end. */
  isLooping = false;
  /** Its calls came as text. */
  hasTextCalls = false;

  private readonly thinkTags: ThinkTagFilter;
  private readonly textCalls: TextCallFilter;
  private readonly repetition = new RepetitionDetector();

  /** @param tools The names of the tools that the text may call. */
  constructor(
    tools: readonly string[],
    private readonly onText: (text: string) => void,
    private readonly onReasoning?: (text: string) => void,
  ) {
    this.thinkTags = new ThinkTagFilter(onReasoning);
    this.textCalls = new TextCallFilter(tools);
  }

  add(part: unknown): void {
    if (part instanceof chatApi.LanguageModelTextPart) {
      const text = part.value ?? '';
      if (this.addRaw(text)) this.write(this.textCalls.push(this.thinkTags.push(text)));
    } else if (part instanceof chatApi.LanguageModelToolCallPart) {
      const { callId, name, input } = part;
      this.calls.push({ callId: String(callId), name: String(name), input: input ?? {} });
    } else {
      this.usage = readUsage(part) ?? this.usage;
      const after = { calls: this.calls.length, text: /\S/.test(this.text) };
      const text = addThinking(this.thinking, part, after);
      // The piece that holds a signature may repeat the whole text.
      const isRepeat = isObject(part) && !!part.metadata && this.raw.endsWith(text);
      if (this.addRaw(text) && text && !isRepeat) this.onReasoning?.(text);
    }
  }

  /** Call it only if the response is whole. If it broke off, the held text is asked for again. */
  end(): void {
    this.write(this.textCalls.push(this.thinkTags.end()));
    const { text, calls } = this.textCalls.end();
    this.write(text);
    // A server that parsed the calls may leave their markup in the text too.
    const parsed = new Set(this.calls.map(({ name, input }) => name + toJson(input)));
    const missed = calls.filter(({ name, input }) => !parsed.has(name + toJson(input)));
    this.hasTextCalls = missed.length > 0;
    for (const call of missed) this.calls.push({ callId: 'call', ...call });
  }

  /** Returns whether the response is still worth reading. */
  private addRaw(text: string): boolean {
    this.raw += text;
    this.isLooping ||= this.repetition.push(text);
    return !this.isLooping;
  }

  private write(text: string): void {
    this.text += text;
    if (text) this.onText(text);
  }
}

const isCount = (value: unknown): value is number => Number.isInteger(value) && Number(value) >= 0;

/** The figures in Copilot's last part of a response. They may be absent, or -1. */
function readUsage(part: unknown): { input: number; output: number; cached?: number } | undefined {
  if (!isDataPart(part) || part.mimeType !== 'usage' || !ArrayBuffer.isView(part.data)) {
    return undefined;
  }
  const usage = parseObject(new TextDecoder().decode(part.data));
  const { prompt_tokens: input, completion_tokens: output, prompt_tokens_details: details } = usage;
  // No request is empty, so an input of 0 is a provider's way of saying nothing.
  if (!isCount(input) || !input || !isCount(output)) return undefined;
  const cached = isObject(details) ? details.cached_tokens : undefined;
  return { input, output, ...(isCount(cached) && { cached }) };
}

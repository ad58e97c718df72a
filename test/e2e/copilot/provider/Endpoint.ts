import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { createHash } from 'node:crypto';
import { lineOf } from '../items';
import { chatCompletions } from './chatCompletions';
import { gemini } from './gemini';
import { messages } from './messages';
import { demand, Refusal } from './Refusal';
import { responses } from './responses';
import { RULES } from './rules';

const BY_NAME = { 'chat-completions': chatCompletions, responses, messages, gemini };
/** Those that Copilot's custom endpoints speak. */
export const PROTOCOLS = ['chat-completions', 'responses', 'messages'];

const count = (text) => countTokens(text, { disallowedSpecial: new Set() });

/** The service's own count, which is not Copilot's: the content, and a little for its framing. */
function tokensOf({ items, tools }) {
  const texts = [
    ...items.map((item) => item.text ?? item.result ?? item.thinking ?? lineOf(item)),
    ...items.flatMap(({ id }) => id ?? []),
    ...tools.map(({ name, description, schema }) => name + description + JSON.stringify(schema)),
  ];
  return texts.reduce((sum, text) => sum + 3 + count(text), 0);
}

/**
 * One model of the provider. Each request that it accepts gets the next of `replies`, or what
 * `replies` returns for it. A reply is a part or a list of parts, and `[]` is an empty response:
 *
 * - `'text'`, `{ call, input?, id? }`, or with `json` for the input as it is written
 * - `{ thinking }`, which is signed, or on `chat-completions` `{ reasoning }`, which has no id
 * - `{ status, body, headers? }`, alone
 * - `{ event }`, which is sent in the stream as it is
 * - last, `{ end }` with `stall`, `drop`, `unfinished`, `filter`, `refusal`, `length` or the protocol's
 *   own `{ reason }`
 */
export class Endpoint {
  /** Every request: `{ items, lines, tools, forced, system, body, status, refusal, usage, at, closed }`. */
  requests = [];
  /** Refusals that the test did not ask for by a rule or a `realWindow`. */
  problems = [];
  /** The text, id and place of the reasoning behind each signature that this model gave. */
  signed = new Map();
  private made = 0;

  constructor(id, { protocol, window, ...behaviour }) {
    Object.assign(this, { id, protocol, window, speaks: BY_NAME[protocol] });
    if (!this.speaks) throw new Error(`No protocol is named ${protocol}.`);
    this.configure(behaviour);
  }

  /** Sets all that Copilot is not told of. */
  configure({ realWindow, cutsAt = Infinity, rules = [], replies = [], usage = true }) {
    for (const rule of rules) if (!RULES[rule]) throw new Error(`No rule is named ${rule}.`);
    return Object.assign(this, { realWindow, cutsAt, rules, replies, reportsUsage: usage });
  }

  async answer(body, response) {
    const request = { protocol: this.protocol, body, at: Date.now(), status: 200, closed: false };
    this.requests.push(request);
    response.on('close', () => (request.closed = true));
    const fail = (status, content, headers) => {
      request.status = status;
      response.writeHead(status, { 'content-type': 'application/json', ...headers });
      response.end(typeof content === 'string' ? content : JSON.stringify(content));
    };
    try {
      this.admit(request);
      const parts = [await this.nextReply(request)].flat();
      const { status, body: content = { error: { message: `Status ${status}` } } } = parts[0] ?? {};
      if (status) fail(status, content, parts[0].headers);
      else this.stream(parts, request, response);
    } catch (error) {
      request.refusal = error.message;
      if (!error.asked) this.problems.push(error instanceof Refusal ? error.message : error.stack);
      if (response.headersSent) response.destroy();
      else fail(error.status ?? 400, this.speaks.errorBody(error));
    }
  }

  private admit(request) {
    const all = this.speaks.read(request.body);
    const items = all.items.filter(({ role }) => role !== 'system');
    const system = all.items
      .flatMap(({ role, text }) => (role === 'system' ? [text] : []))
      .join('');
    Object.assign(request, all, { items, system, lines: items.map(lineOf), tokens: tokensOf(all) });

    demand(request.body.model === this.id, `The model ${request.body.model} does not exist.`);
    demand(request.body.stream, 'This provider only streams.');
    demand(
      all.items.every((item) => (item.text ?? item.result ?? '').isWellFormed()),
      'The request body is not valid JSON: no low surrogate in string',
    );
    this.speaks.check(request, this.signed);
    const fits = (window = Infinity) => {
      if (request.tokens > window) throw this.speaks.tooLong(request.tokens, window);
    };
    try {
      fits(this.realWindow);
      for (const rule of this.rules) RULES[rule](request, this.signed);
    } catch (error) {
      throw Object.assign(error, { asked: error instanceof Refusal });
    }
    fits(this.window);
  }

  private nextReply(request) {
    if (typeof this.replies === 'function') return this.replies(request);
    demand(this.replies.length, 'The test has no reply left for this request.');
    const [reply, ...rest] = this.replies;
    this.replies = rest;
    return reply;
  }

  /** As long and as hard to tokenize as real ids, and the same in every run. */
  private unique(length) {
    const hash = createHash('sha512').update(`${this.id}/${this.made++}`).digest('base64');
    return hash.replace(/\W/g, '').slice(0, length);
  }

  private stream(parts, request, response) {
    const end = parts.at(-1)?.end;
    const content = parts.filter((part) => !part.end);
    if (this.reportsUsage) {
      const [input, output] = [
        Math.min(request.tokens, this.cutsAt),
        count(JSON.stringify(content)),
      ];
      request.usage = { input, output, cached: Math.floor(input / 3) };
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const send = (data, event) => {
      const text = typeof data === 'string' ? data : JSON.stringify(data);
      response.write(`${event ? `event: ${event}\n` : ''}data: ${text}\n\n`);
    };
    const writer = this.speaks.writer(send, this.id, request.usage, request.body);
    let calls = 0;
    for (const part of content) {
      if (typeof part === 'string') {
        writer.text(part);
      } else if (part.event) {
        send(part.event);
      } else if (part.call) {
        calls++;
        const id = part.id ?? this.speaks.callPrefix + this.unique(24);
        writer.call(id, part.call, part.json ?? JSON.stringify(part.input ?? {}));
      } else if (part.reasoning) {
        writer.reasoning(part.reasoning);
      } else {
        const [signature, id] = [`sig${this.unique(60)}`, `rs_${this.unique(24)}`];
        this.signed.set(signature, { text: part.thinking, id, callsBefore: calls });
        writer.thinking(part.thinking, signature, id);
      }
    }
    if (end === 'stall') return;
    // A reader that hears of the break first throws away what it has not read yet.
    if (end === 'drop') return void setTimeout(() => response.destroy(), 500);
    if (end !== 'unfinished') writer.finish(end, request.usage);
    response.end();
  }
}

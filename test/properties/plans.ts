// A plan says what the participant is, and what the user, the models and the tools do. It is plain
// JSON in which any field may be missing, so that a failing one can be cut down and printed.
import { Dice } from './Dice';

const ODD = ['', ' ', '\n', '\ud83d', '\udc00 x', '🙂', '漢字 ', '```\n', '</attachment>', '"\\'];
const UNITS = [...ODD, '\0', 'word ', 'a line\n'];

const KINDS = ['quota', 'permission', 'unavailable', 'filtered', 'tooLong', 'refused', 'other'];
const PASSING = ['outage', 'outage', 'rateLimit', 'stalled', 'empty'];
/** Errors in the words of a fault that a repair cures, from a provider that has no such rule. */
export const QUOTES = [
  'prompt is too long: 41828 tokens > 20000 maximum',
  'Message exceeds token limit.',
  'Conversation roles must alternate user and assistant.',
  'The last message must have the role user.',
  'Tool call id was x but must be a-z, A-Z, 0-9, with a length of 9.',
  'Thinking may not be enabled when tool_choice forces tool use.',
  'Function call is missing a thought_signature.',
  'Invalid image.',
];
const RULES = ['noImages', 'alternates', 'closing', 'shortIds', 'asksInWords', 'unsignedAsText'];

export const ANCHORS = ['render', 'request', 'invokeTools', 'rerender', 'done'];
const ON_CALLS = ['reject', 'edit', 'answer', 'rewrite'];
const COMMON = ['none', 'feedback', 'model', 'tools', 'goto', 'goto', 'data', 'require', 'pause'];

class Planner extends Dice {
  serial = 0;
  hasCalled = false;
  /** Most conversations are small, so that many can be played. */
  large = this.oneIn(16);
  faulty = this.oneIn(2);
  agents = this.oneIn(8);
  manyTools = this.oneIn(70);

  short = () => this.list(0, 3, () => this.pick(...UNITS)).join('');
  text = () => this.short().repeat(this.large ? this.pick(1, 10, 100, 1500) : this.pick(1, 1, 10));

  model() {
    const window = this.pick(
      this.oneIn(3) ? this.int(20, 400) : 128_000,
      this.int(400, 1500),
      this.int(1500, 5000),
      128_000,
    );
    const tokenizer = this.pick('quarter', 'quarter', 'bytes', 'words', 'floor');
    const rules = this.rarely(4, () => ({
      ...Object.fromEntries(this.list(1, 4, () => [this.pick(...RULES), true])),
      window: this.rarely(3, () => this.int(200, 2000)),
    }));
    return {
      window,
      tokenizer,
      rules,
      // Counted in bytes, it would be larger than any real one.
      systemMessage: window >= 1500 && tokenizer !== 'bytes' && this.oneIn(3),
      startsOver: this.oneIn(2),
      deniesTools: this.rarely(25),
      reportsUsage: !this.oneIn(4),
    };
  }

  fault() {
    if (this.oneIn(8)) return { quote: this.pick(...QUOTES) };
    const kind = this.oneIn(3) ? this.pick(...KINDS) : this.pick(...PASSING);
    return { kind, waitMs: this.rarely(3, () => this.pick(1, 2000, 600_000)) };
  }

  call(depth, output) {
    const serial = ++this.serial;
    const id = this.rarely(3, () =>
      this.pick('call_0', '__proto__', 'constructor', 'ls:0', 'x'.repeat(60), this.short()),
    );
    if (this.agents && this.oneIn(depth ? 4 : 2)) {
      const replies = this.oneIn(20) ? this.descent(depth) : this.replies(depth + 1);
      return { serial, id, name: 'agent', replies };
    }
    if (output && this.oneIn(2)) {
      return { serial, id, name: 'final_answer', input: { count: this.pick(1, 2, '3', 'many') } };
    }
    if (this.hasCalled && this.oneIn(this.large ? 3 : 20)) {
      const input = { search: this.rarely(2, this.short), line: this.rarely(2, () => 2) };
      return { serial, id, name: 'read_more', input };
    }
    if (this.manyTools && !this.oneIn(3)) {
      return { serial, id, name: 'find_tools', input: { query: `spare ${this.int(0, 140)}` } };
    }
    this.hasCalled = true;
    const odd = this.manyTools ? 'spare_130' : this.pick('unknown tool', '', 'Read', 'fs.write');
    return {
      serial,
      id,
      name: this.pick('read', 'read', 'read', 'fs_write', 'fs_write', odd),
      input: this.rarely(2, () =>
        this.pick(
          { count: 'many' },
          { count: '4' },
          { count: null },
          { $mid: 2, source: '(' },
          JSON.parse('{"__proto__":1}'),
          { [this.short()]: this.text() },
        ),
      ),
      bigInt: this.rarely(40),
      does: this.rarely(2, () =>
        this.pick(
          'slow',
          'slow',
          'throws',
          'nothing',
          'image',
          'image',
          this.rarely(3, () => 'hangs'),
        ),
      ),
      text: this.text(),
      allowed: !this.oneIn(3),
    };
  }

  /** Agents that call agents until they are too deep. */
  descent(depth) {
    if (depth > 5) return [];
    return [
      { calls: [{ serial: ++this.serial, name: 'agent', replies: this.descent(depth + 1) }] },
    ];
  }

  replies(depth, output = false) {
    return this.list(0, depth ? 2 : this.pick(1, 2, 3, 6), () => {
      const fault = this.faulty ? this.rarely(3, () => this.fault()) : undefined;
      const isBare = fault && this.oneIn(2);
      return {
        serial: ++this.serial,
        thinking: isBare ? undefined : this.rarely(8, this.text),
        text: isBare ? [] : this.list(0, 2, this.text),
        calls:
          isBare || this.oneIn(6)
            ? []
            : this.list(1, this.pick(1, 1, 3), () => this.call(depth, output)),
        fault,
        rejects: isBare && this.oneIn(3),
        hangs: this.rarely(100),
      };
    });
  }

  customState() {
    const before = this.pick(...ANCHORS, this.faulty ? 'failed' : 'invokeTools');
    const redirects = this.list(0, 2, () => this.pick(...ANCHORS)).filter((to) => to !== before);
    return {
      before,
      redirects: [...new Set(redirects)],
      applies: this.rarely(2, () => this.list(1, 3, () => this.oneIn(2))),
      decisions: this.list(1, 4, () => ({
        kind: this.oneIn(12)
          ? this.pick('end', 'throw', 'hang', 'note')
          : this.pick(...COMMON, ...ON_CALLS),
        text: this.text(),
        nth: this.int(0, 5),
        andGoto: this.rarely(before === 'failed' ? 2 : 6),
      })),
    };
  }

  states() {
    const states = this.oneIn(3) ? this.list(1, 3, () => this.customState()) : [];
    const add = (times, state) =>
      this.oneIn(times) && states.splice(this.int(0, states.length), 0, state);
    add(5, { ready: 'approveTools', ask: this.pick('chat', 'chat', 'dialog') });
    add(6, { ready: 'redact', onlyIfFound: this.oneIn(2) });
    add(this.faulty ? 3 : 30, { ready: 'fallBackTo' });
    add(this.large ? 2 : 12, { ready: 'summarizeHistory', nth: this.rarely(2, () => 1) });
    return states;
  }

  options() {
    return {
      maxRounds: this.int(1, 6),
      retries: this.pick(0, 1, 2, 2),
      errorMode: this.pick('auto', 'result', 'result', 'throw'),
      stallTimeoutMs: this.rarely(2, () => 1000),
      toolTimeoutMs: this.rarely(3, () => this.pick(50, 5000)),
      toolConcurrency: this.rarely(4, () => this.int(1, 2)),
      maxRecordBytes: this.rarely(10, () => this.int(100, 9000)),
      maxInputTokens: this.rarely(15, () => this.int(300, 3000)),
      builtInTools: this.rarely(15, () => false),
      budget: this.rarely(8, () => ({
        calls: this.rarely(2, () => this.int(1, 4)),
        tokens: this.rarely(2, () => this.int(1, 600)),
        ms: this.rarely(3, () => this.pick(5, 700, 6000)),
      })),
    };
  }

  turn() {
    const headless = this.rarely(12, () => ({ output: !this.oneIn(3) }));
    return {
      question: this.oneIn(4) ? this.text() : this.short(),
      noTools: this.rarely(10),
      toolReferences: this.rarely(8, () =>
        this.list(1, 2, () => this.pick('read', 'gone', 'fs.write')),
      ),
      files: this.rarely(8, () => this.list(1, 2, this.text)),
      model: this.rarely(8, () => 1),
      headless,
      replies: this.replies(0, headless?.output),
      forEver: this.faulty ? this.rarely(15, () => this.fault()) : undefined,
      summaries: this.rarely(4, () => [{ fault: this.fault() }]),
      choices: this.list(0, 3, () => this.pick('first', 'first', 'second', 'ignored')),
      stopAt: this.rarely(8, () => this.int(1, 30)),
      stopsAtOnce: this.oneIn(2),
    };
  }

  conversation() {
    return {
      models: this.list(2, 3, () => this.model()),
      persona: { text: this.short(), element: this.rarely(6), grows: this.rarely(4) },
      options: this.options(),
      states: this.states(),
      transform: this.rarely(8, () => this.pick('removes', 'removes', 'removes', 'throws')),
      agents: this.agents,
      manyTools: this.manyTools,
      turns: this.list(1, this.large ? 5 : this.pick(1, 2, 3), () => this.turn()),
    };
  }
}

export const planOf = (seed) => new Planner(seed).conversation();

/** For more seeds in the same time: seven in eight end after one turn of at most two planned replies. */
export function shortPlanOf(seed) {
  const plan = planOf(seed);
  const [first] = plan.turns;
  return seed % 8 ? { ...plan, turns: [{ ...first, replies: first.replies.slice(0, 2) }] } : plan;
}

import { demand } from './Refusal';

/**
 * What only some services demand, in the words that they are reported to use. A test turns one on
 * by its name. `roles` has the role of each message on the wire, where a result's is `tool`.
 */
export const RULES = {
  /** Chat templates such as Gemma's. */
  alternating({ roles }) {
    const sides = roles
      .filter((role, i) => role !== 'system' && !(role === 'tool' && roles[i - 1] === 'tool'))
      .map((role) => (role === 'assistant' ? 1 : 0));
    demand(
      sides.every((side, i) => side === i % 2),
      'After the optional system message, conversation roles must alternate user and assistant ' +
        'roles except for tool calls and results.',
    );
  },

  /** Mistral. */
  noUserAfterResult({ roles }) {
    demand(!roles.join().includes('tool,user'), "Unexpected role 'user' after role 'tool'");
  },

  /** Copilot's back end in 2024. */
  endsOnUser({ items }) {
    demand(!('result' in items.at(-1)), 'The last message must be from the user, not a tool.');
  },

  /** Mistral. */
  shortIds({ items }) {
    for (const { id } of items.filter((item) => 'id' in item)) {
      demand(
        /^[a-zA-Z0-9]{9}$/.test(id),
        `Tool call id was ${id} but must be a-z, A-Z, 0-9, with a length of 9.`,
      );
    }
  },

  /** Anthropic, with thinking on. */
  noForcing({ forced }) {
    demand(!forced, 'Thinking may not be enabled when tool_choice forces tool use.');
  },

  /** Gemini, and Anthropic with thinking on: since the last question, calls follow reasoning. */
  signedCalls({ items, protocol }, signed) {
    const asked = items.findLastIndex((item) => item.role === 'user' && 'text' in item);
    let isSigned = false;
    for (const item of items.slice(asked + 1)) {
      if (item.role !== 'assistant') isSigned = false;
      if (signed.has(item.signature)) isSigned = true;
      demand(
        !item.call || isSigned,
        protocol === 'messages'
          ? 'messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, but found `tool_use`.'
          : 'Function call is missing a thought_signature in functionCall parts.',
      );
    }
  },

  /** Anthropic, when a response has reasoning between its calls. */
  sameOrder({ items }, signed) {
    let calls = 0;
    for (const item of items) {
      if (item.role !== 'assistant') calls = 0;
      demand(
        !('thinking' in item) || signed.get(item.signature)?.callsBefore === calls,
        '`thinking` blocks in the latest assistant message cannot be modified. These blocks must ' +
          'remain as they were in the original response.',
      );
      if (item.call) calls++;
    }
  },

  /** DeepSeek, with thinking on. */
  reasoningBack({ body }) {
    demand(
      body.messages.every(({ tool_calls, reasoning_content }) => !tool_calls || reasoning_content),
      'The `reasoning_content` in the thinking mode must be passed back to the API.',
    );
  },

  /** Groq. */
  noOtherFields({ body }) {
    const known = ['role', 'content', 'name', 'tool_calls', 'tool_call_id'];
    const other = body.messages.flatMap(Object.keys).find((key) => !known.includes(key));
    demand(!other, `'messages.2' : property '${other}' is unsupported`);
  },

  /** Ollama, for a model with no template for them. */
  noTools({ tools }) {
    demand(!tools.length, 'registry.ollama.ai/library/gemma3:latest does not support tools');
  },

  noImages({ items }) {
    demand(
      !items.some(({ data }) => data),
      'Invalid content type. image_url is only supported by certain models.',
    );
  },
};

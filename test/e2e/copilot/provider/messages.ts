import { dataItem } from '../items';
import { pieces } from './pieces';
import { demand, Refusal, repeated } from './Refusal';
import { checkTools } from './tools';

const blocksOf = (content = []) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

function itemsOf(role, block) {
  switch (block.type) {
    case 'text':
      return [{ role, text: block.text }];
    case 'image':
    case 'document':
      return [dataItem(block.source.media_type, Buffer.from(block.source.data, 'base64'))];
    case 'thinking':
      return [{ role, thinking: block.thinking, signature: block.signature }];
    case 'tool_use':
      return [{ role, call: block.name, id: block.id, input: block.input }];
    case 'tool_result': {
      const parts = blocksOf(block.content).flatMap((inner) => itemsOf(role, inner));
      const result = parts.map(({ text = '' }) => text).join('');
      return [{ role, result, id: block.tool_use_id }, ...parts.filter(({ data }) => data)];
    }
    default:
      demand(false, `Invalid type of content block: '${block.type}'.`);
  }
}

function checkPairs(messages) {
  let open = [];
  for (const { content } of [...messages, { content: [] }]) {
    const blocks = blocksOf(content);
    const answered = blocks.flatMap(({ tool_use_id }) => tool_use_id ?? []);
    const first = blocks.slice(0, open.length).map(({ tool_use_id }) => tool_use_id);
    demand(
      open.every((id) => first.includes(id)),
      `\`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${open}.`,
    );
    demand(answered.length === open.length, 'unexpected `tool_use_id` found in `tool_result`.');
    open = blocks.flatMap(({ type, id }) => (type === 'tool_use' ? [id] : []));
  }
}

export const messages = {
  path: '/v1/messages',
  callPrefix: 'toolu_',
  errorBody: ({ message }) => ({
    type: 'error',
    error: { type: 'invalid_request_error', message },
  }),
  tooLong: (tokens, window) =>
    new Refusal(`prompt is too long: ${tokens} tokens > ${window} maximum`),

  read: (body) => ({
    roles: body.messages.map(({ role }) => role),
    items: [{ role: 'system', content: body.system }, ...body.messages].flatMap(
      ({ role, content }) => blocksOf(content).flatMap((block) => itemsOf(role, block)),
    ),
    tools: (body.tools ?? []).map(({ name, description, input_schema }) => ({
      name,
      description,
      schema: input_schema ?? {},
    })),
    forced: body.tool_choice?.name,
  }),

  check({ body, ...request }, signed) {
    checkTools(request, { plainKeys: true });
    demand(body.max_tokens > 0, 'max_tokens: Field required');
    demand(body.messages.length, 'messages: at least one message is required');
    for (const { content } of body.messages) {
      demand(content.length, 'messages: all messages must have non-empty content');
    }
    checkPairs(body.messages);
    const ids = request.items.flatMap(({ call, id }) => (call ? [id] : []));
    demand(!repeated(ids), '`tool_use` ids must be unique');
    demand(
      !ids.length || request.tools.length,
      'Requests which include `tool_use` or `tool_result` blocks must define `tools`.',
    );
    const breakpoints = JSON.stringify(body).match(/"cache_control":\{/g) ?? [];
    demand(breakpoints.length <= 4, 'A maximum of 4 blocks with cache_control may be provided.');
    for (const item of request.items) {
      if ('text' in item) demand(item.text.trim(), 'text blocks must contain non-whitespace text');
      if ('call' in item) {
        demand(/^[\w-]+$/.test(item.id), "tool_use.id: String should match '^[a-zA-Z0-9_-]+$'");
        demand(item.input?.constructor === Object, 'tool_use.input: should be a valid dictionary');
      }
      if ('data' in item) {
        demand(item.is === item.data, `Image does not match the provided media type ${item.data}`);
        demand(item.size <= 5 * 2 ** 20, 'image exceeds 5 MB maximum');
      }
      if ('thinking' in item) {
        demand(
          signed.get(item.signature)?.text === item.thinking,
          'Invalid `signature` in `thinking` block',
        );
      }
    }
  },

  writer(send, model, usage) {
    const event = (type, rest) => send({ type, ...rest }, type);
    let [index, calls] = [0, 0];
    function block(content_block, deltas) {
      event('content_block_start', { index, content_block });
      for (const delta of deltas) event('content_block_delta', { index, delta });
      event('content_block_stop', { index: index++ });
    }
    const deltas = (type, key, text) => pieces(text).map((piece) => ({ type, [key]: piece }));
    event('message_start', {
      message: {
        id: 'msg_1',
        type: 'message',
        role: 'assistant',
        model,
        content: [],
        stop_reason: null,
        // Here alone, the input tokens leave out the cached ones.
        usage: {
          input_tokens: usage ? usage.input - usage.cached : 0,
          cache_read_input_tokens: usage?.cached ?? 0,
          cache_creation_input_tokens: 0,
          output_tokens: usage ? 1 : 0,
        },
      },
    });
    return {
      text: (text) => block({ type: 'text', text: '' }, deltas('text_delta', 'text', text)),
      thinking: (text, signature) =>
        block({ type: 'thinking', thinking: '', signature: '' }, [
          ...deltas('thinking_delta', 'thinking', text),
          { type: 'signature_delta', signature },
        ]),
      call(id, name, json) {
        calls++;
        const start = { type: 'tool_use', id, name, input: {} };
        block(start, deltas('input_json_delta', 'partial_json', json));
      },
      finish(how) {
        const reasons = { filter: 'refusal', refusal: 'refusal', length: 'max_tokens' };
        event('message_delta', {
          delta: { stop_reason: how?.reason ?? reasons[how] ?? (calls ? 'tool_use' : 'end_turn') },
          usage: { output_tokens: usage?.output ?? 0 },
        });
        event('message_stop');
      },
    };
  },
};

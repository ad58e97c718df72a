import { errorBody, fromDataUrl, parseArguments, tooLong } from './openAi';
import { pieces } from './pieces';
import { demand, Refusal, repeated } from './Refusal';
import { checkTools } from './tools';

const contentOf = (role, content) =>
  (typeof content === 'string' ? [{ text: content }] : content).map((part) =>
    'text' in part ? { role, text: part.text } : fromDataUrl(part.image_url ?? part.file_data),
  );

/** This account retains no data. */
const notStored = (id) =>
  Object.assign(new Refusal(`Item with id '${id}' not found.`), { status: 404, asked: true });

function itemsOf(item) {
  const role = 'assistant';
  switch (item.type ?? 'message') {
    case 'message':
      return contentOf(item.role, item.content);
    case 'item_reference':
      throw notStored(item.id);
    case 'reasoning':
      if (!item.encrypted_content) throw notStored(item.id);
      return [{ role, thinking: '', signature: item.encrypted_content }];
    case 'function_call':
      return [{ role, call: item.name, id: item.call_id, input: parseArguments(item.arguments) }];
    case 'function_call_output': {
      const parts = contentOf('user', item.output);
      const result = parts.map(({ text = '' }) => text).join('');
      return [{ role: 'user', result, id: item.call_id }, ...parts.filter(({ data }) => data)];
    }
    default:
      demand(false, `Invalid type of input item: '${item.type}'.`);
  }
}

const roleOf = ({ type, role }) => role ?? (type === 'function_call_output' ? 'tool' : 'assistant');

export const responses = {
  path: '/v1/responses',
  callPrefix: 'call_',
  errorBody,
  tooLong,

  read: (body) => ({
    // One response of the assistant is several items here.
    roles: body.input
      .map(roleOf)
      .filter((role, i, all) => role !== 'assistant' || all[i - 1] !== role),
    items: body.input.flatMap(itemsOf),
    tools: (body.tools ?? []).map(({ name, description, parameters }) => ({
      name,
      description,
      // Copilot writes {} for a tool with no schema.
      schema: Object.keys(parameters ?? {}).length ? parameters : undefined,
    })),
    forced: body.tool_choice?.name,
  }),

  check({ body, ...request }, signed) {
    checkTools(request, { needsItems: true });
    demand(!body.previous_response_id, 'The previous response was not found.');
    const twice = repeated(body.input.flatMap(({ id }) => id ?? []));
    demand(!twice, `Duplicate item found with id ${twice}.`);
    const open = new Set();
    for (const [i, { type, id, call_id, name, encrypted_content }] of body.input.entries()) {
      if (type === 'function_call') {
        demand(call_id && call_id.length <= 64, `Invalid call_id '${call_id}'.`);
        demand(/^[\w-]+$/.test(name), `Invalid function name '${name}'.`);
        demand(!open.has(call_id), `Duplicate function call ${call_id}.`);
        open.add(call_id);
      } else if (type === 'function_call_output') {
        demand(open.delete(call_id), `No tool call found for the output with call_id ${call_id}.`);
      } else if (type === 'reasoning') {
        demand(
          signed.get(encrypted_content)?.id === id,
          `The encrypted content for item ${id} could not be verified.`,
          'invalid_encrypted_content',
        );
        demand(
          body.input[i + 1] && roleOf(body.input[i + 1]) === 'assistant',
          `Item '${id}' of type 'reasoning' was provided without its required following item.`,
        );
      }
    }
    demand(!open.size, `No tool output found for function call ${[...open][0]}.`);
  },

  writer(send, model, _usage, { include = [] }) {
    let sequence_number = 0;
    const event = (name, rest) => {
      const type = `response.${name}`;
      send({ type, sequence_number: sequence_number++, ...rest }, type);
    };
    const output = [];
    const response = { id: 'resp_1', object: 'response', created_at: 1, model, output };
    function add(start, deltas, text, whole) {
      const at = { output_index: output.length, item_id: start.id };
      event('output_item.added', { ...at, item: start });
      for (const delta of pieces(text)) {
        event(`${deltas}.delta`, { ...at, content_index: 0, summary_index: 0, delta });
      }
      output.push({ ...start, ...whole });
      event('output_item.done', { ...at, item: output.at(-1) });
    }
    const message = () => ({
      type: 'message',
      id: `msg_${output.length}`,
      role: 'assistant',
      content: [],
    });
    event('created', { response: { ...response, status: 'in_progress' } });
    return {
      text: (text) =>
        add(message(), 'output_text', text, {
          content: [{ type: 'output_text', text, annotations: [] }],
        }),
      thinking: (text, encrypted_content, id) =>
        add({ type: 'reasoning', id, summary: [] }, 'reasoning_summary_text', text, {
          summary: [{ type: 'summary_text', text }],
          ...(include.includes('reasoning.encrypted_content') && { encrypted_content }),
        }),
      call: (call_id, name, json) =>
        add(
          { type: 'function_call', id: `fc_${output.length}`, call_id, name, arguments: '' },
          'function_call_arguments',
          json,
          { arguments: json, status: 'completed' },
        ),
      finish(how, usage) {
        if (how === 'refusal') {
          const refusal = 'I cannot help with that.';
          add(message(), 'refusal', refusal, { content: [{ type: 'refusal', refusal }] });
        }
        const reason =
          how?.reason ?? { filter: 'content_filter', length: 'max_output_tokens' }[how];
        const status = reason ? 'incomplete' : 'completed';
        event(status, {
          response: {
            ...response,
            status,
            incomplete_details: reason ? { reason } : null,
            usage: usage && {
              input_tokens: usage.input,
              input_tokens_details: { cached_tokens: usage.cached },
              output_tokens: usage.output,
              output_tokens_details: { reasoning_tokens: 0 },
              total_tokens: usage.input + usage.output,
            },
          },
        });
      },
    };
  },
};

import { errorBody, fromDataUrl, parseArguments, tooLong } from './openAi';
import { pieces } from './pieces';
import { demand, repeated } from './Refusal';
import { checkTools } from './tools';

const partsOf = (content) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);

function itemsOf({ role, content, tool_calls = [], tool_call_id, cot_id, cot_summary = '' }) {
  const parts = partsOf(content);
  const texts = parts.filter(({ type }) => type === 'text').map(({ text }) => text);
  const data = parts
    .filter(({ type }) => type !== 'text')
    .map((part) => fromDataUrl(part.image_url?.url ?? part.file?.file_data));
  if (role === 'tool') return [{ role: 'user', result: texts.join(''), id: tool_call_id }, ...data];
  return [
    // This protocol has no reasoning of its own. Copilot returns what came as `reasoning_opaque`.
    ...(cot_id ? [{ role, thinking: cot_summary, signature: cot_id }] : []),
    ...texts.filter(Boolean).map((text) => ({ role, text })),
    ...data,
    ...tool_calls.map(({ id, function: { name, arguments: input } }) => ({
      role,
      call: name,
      id,
      input: parseArguments(input),
    })),
  ];
}

export const chatCompletions = {
  path: '/v1/chat/completions',
  callPrefix: 'call_',
  errorBody,
  tooLong,

  read: (body) => ({
    roles: body.messages.map(({ role }) => role),
    items: body.messages.flatMap(itemsOf),
    tools: (body.tools ?? []).map(({ function: { name, description, parameters } }) => ({
      name,
      description,
      schema: parameters,
    })),
    forced: body.tool_choice?.function?.name,
  }),

  check({ body, ...request }) {
    checkTools(request, { needsItems: true });
    demand(body.tools?.length !== 0, "Invalid 'tools': empty array.");
    let open = [];
    const allAnswered = () =>
      demand(
        !open.length,
        "An assistant message with 'tool_calls' must be followed by tool messages responding to " +
          `each 'tool_call_id'. These have none: ${open}`,
      );
    for (const { role, name = 'none', content, tool_calls, tool_call_id } of body.messages) {
      demand(/^[^\s<|\\/>]+$/.test(name), `Invalid 'name' of a message: '${name}'.`);
      demand(tool_calls || (content ?? null) !== null, "Invalid 'content': expected a string.");
      if (role === 'tool') {
        demand(
          open.includes(tool_call_id),
          "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'.",
        );
        open = open.filter((id) => id !== tool_call_id);
        continue;
      }
      allAnswered();
      demand(tool_calls?.length !== 0, "Invalid 'tool_calls': empty array.");
      open = (tool_calls ?? []).map(({ id }) => id);
      demand(!repeated(open), `Duplicate value for 'tool_call_id': ${repeated(open)}`);
      for (const { id, function: called } of tool_calls ?? []) {
        demand(id && id.length <= 40, `Invalid id '${id}': the maximum length is 40.`);
        demand(/^[\w-]+$/.test(called.name), `Invalid function name '${called.name}'.`);
      }
    }
    allAnswered();
  },

  writer(send, model) {
    const chunk = (rest) =>
      send({ id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1, model, ...rest });
    const delta = (delta, finish_reason = null) =>
      chunk({ choices: [{ index: 0, delta, finish_reason }] });
    let calls = 0;
    delta({ role: 'assistant', content: '' });
    return {
      text: (text) => pieces(text).forEach((content) => delta({ content })),
      thinking(text, signature) {
        for (const piece of pieces(text)) delta({ reasoning_text: piece });
        delta({ reasoning_opaque: signature });
      },
      reasoning: (text) => pieces(text).forEach((piece) => delta({ reasoning_content: piece })),
      call(id, name, json) {
        const index = calls++;
        delta({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] });
        for (const piece of pieces(json)) {
          delta({ tool_calls: [{ index, function: { arguments: piece } }] });
        }
      },
      finish(how, usage) {
        if (how === 'refusal') delta({ refusal: 'I cannot help with that.' });
        const reasons = { filter: 'content_filter', length: 'length' };
        delta({}, how?.reason ?? reasons[how] ?? (calls ? 'tool_calls' : 'stop'));
        if (usage) {
          chunk({
            choices: [],
            usage: {
              prompt_tokens: usage.input,
              completion_tokens: usage.output,
              total_tokens: usage.input + usage.output,
              prompt_tokens_details: { cached_tokens: usage.cached },
            },
          });
        }
        send('[DONE]');
      },
    };
  },
};

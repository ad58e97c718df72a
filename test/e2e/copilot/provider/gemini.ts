import { dataItem } from '../items';
import { pieces } from './pieces';
import { demand, Refusal } from './Refusal';
import { checkTools } from './tools';

function itemsOf(role, { text, thought, thoughtSignature: signature, inlineData, ...part }) {
  if (thought) return [{ role, thinking: text }];
  if (text !== undefined) return [{ role, text }];
  if (inlineData) return [dataItem(inlineData.mimeType, Buffer.from(inlineData.data, 'base64'))];
  if (part.functionResponse) return [{ role, result: part.functionResponse.response.content }];
  demand(part.functionCall, `Invalid JSON payload received. Unknown name "${Object.keys(part)}".`);
  const { name, args } = part.functionCall;
  return [{ role, call: name, input: args, signature }];
}

const namesIn = (content, kind) => (content?.parts ?? []).flatMap((part) => part[kind]?.name ?? []);

/** Google's own protocol, which Copilot's custom endpoints don't speak. Its model is in the URL. */
export const gemini = {
  callPrefix: '',
  errorBody: ({ message }) => ({ error: { code: 400, message, status: 'INVALID_ARGUMENT' } }),
  tooLong: (tokens, window) =>
    new Refusal(
      `The input token count (${tokens}) exceeds the maximum number of tokens allowed (${window}).`,
    ),

  read: (body) => ({
    roles: body.contents.map(({ role }) => (role === 'model' ? 'assistant' : role)),
    items: body.contents.flatMap(({ role, parts }) =>
      parts.flatMap((part) => itemsOf(role === 'model' ? 'assistant' : role, part)),
    ),
    tools: (body.tools?.[0].functionDeclarations ?? []).map((tool) => ({
      name: tool.name,
      description: tool.description,
      schema: tool.parameters ?? tool.parametersJsonSchema,
    })),
  }),

  check({ body, ...request }, signed) {
    checkTools(request, { needsItems: true });
    for (const { parameters = {} } of body.tools?.[0].functionDeclarations ?? []) {
      const [unknown] = /"(\$ref|\$defs|const)":/.exec(JSON.stringify(parameters)) ?? [];
      demand(!unknown, `Unknown name ${unknown} at 'tools[0].function_declarations'.`);
    }
    for (const [i, content] of body.contents.entries()) {
      demand(content.parts.length, 'contents.parts must not be empty.');
      demand(
        String(namesIn(content, 'functionResponse')) ===
          String(namesIn(body.contents[i - 1], 'functionCall')),
        'Please ensure that the number of function response parts is equal to the number of function call parts.',
      );
    }
    for (const { signature } of request.items.filter((item) => item.signature)) {
      const isKnown = signed.has(signature) || signature === 'skip_thought_signature_validator';
      demand(isKnown, 'Corrupted thought signature.');
    }
  },

  writer(send, modelVersion) {
    const part = (part) =>
      send({ candidates: [{ content: { role: 'model', parts: [part] } }], modelVersion });
    let thoughtSignature;
    return {
      text: (text) => pieces(text).forEach((piece) => part({ text: piece })),
      // The signature comes with the call that follows.
      thinking(text, signature) {
        for (const piece of pieces(text)) part({ text: piece, thought: true });
        thoughtSignature = signature;
      },
      call(_id, name, json) {
        part({ functionCall: { name, args: JSON.parse(json) }, thoughtSignature });
        thoughtSignature = undefined;
      },
      finish(how, usage) {
        const reasons = { filter: 'SAFETY', refusal: 'PROHIBITED_CONTENT', length: 'MAX_TOKENS' };
        send({
          candidates: [{ finishReason: how?.reason ?? reasons[how] ?? 'STOP' }],
          usageMetadata: usage && {
            promptTokenCount: usage.input,
            cachedContentTokenCount: usage.cached,
            candidatesTokenCount: usage.output,
            totalTokenCount: usage.input + usage.output,
          },
        });
      },
    };
  },
};

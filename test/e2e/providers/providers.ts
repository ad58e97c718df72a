// The AI SDK's real providers, each with a strict server on loopback that speaks its protocol.
import { expect } from 'chai';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { getTurnRecord, sendChatParticipantRequest } from '../../../src';
import { fromAiSdk } from '../../../src/models';
import { createConversation } from '../../../src/testing';
import { scripted } from '../../support/chat';
import { handlerWith } from '../../support/hosts';
import { contextWithSettings, openView } from '../../support/view';
import { Endpoint } from '../copilot/provider/Endpoint';

export const KEY = 'sk-test-7Qm2/Xv9+LpR4tZ8wKd3YhB6nJc1';

/** The versions of the specification. The providers for `v2` and `v4` have aliases in package.json. */
export const VERSIONS = ['v2', 'v3', 'v4'];
const load = (name, version) =>
  require(version === 'v3' ? `@ai-sdk/${name}` : `ai-sdk-${name}-${version}`);

const openAiErrors = {
  readKey: ({ authorization }) => authorization?.replace('Bearer ', ''),
  wrongKey: (key) => [
    401,
    { error: { message: `Incorrect API key provided: ${key}.`, code: 'invalid_api_key' } },
  ],
};

export const PROVIDERS = {
  anthropic: {
    protocol: 'messages',
    modelId: 'claude-sonnet-4-5',
    path: '/v1/messages',
    create: (sdk, settings) => sdk.createAnthropic(settings),
    readKey: (headers) => headers['x-api-key'],
    wrongKey: () => [
      401,
      { type: 'error', error: { type: 'authentication_error', message: 'invalid x-api-key' } },
    ],
    wrongModel: (id) => ({
      type: 'error',
      error: { type: 'not_found_error', message: `model: ${id}` },
    }),
  },
  openai: {
    ...openAiErrors,
    protocol: 'responses',
    modelId: 'gpt-5',
    path: '/v1/responses',
    create: (sdk, settings) => sdk.createOpenAI(settings),
    wrongModel: (id) => ({
      error: { message: `The model \`${id}\` does not exist.`, code: 'model_not_found' },
    }),
  },
  google: {
    protocol: 'gemini',
    modelId: 'gemini-3-pro-preview',
    create: (sdk, settings) => sdk.createGoogleGenerativeAI(settings),
    readKey: (headers) => headers['x-goog-api-key'],
    wrongKey: () => [
      400,
      {
        error: {
          code: 400,
          message: 'API key not valid. Please pass a valid API key.',
          status: 'INVALID_ARGUMENT',
        },
      },
    ],
    wrongModel: (id) => ({
      error: { code: 404, message: `models/${id} is not found.`, status: 'NOT_FOUND' },
    }),
  },
  'openai-compatible': {
    ...openAiErrors,
    protocol: 'chat-completions',
    modelId: 'qwen3',
    path: '/v1/chat/completions',
    create: (sdk, settings) =>
      sdk.createOpenAICompatible({ name: 'local', includeUsage: true, ...settings }),
    wrongModel: (id) => ({ error: { message: `model '${id}' not found`, type: 'api_error' } }),
  },
};

const running = [];

afterEach(() => {
  const services = running.splice(0);
  for (const service of services) service.stop();
  expect(
    services.flatMap(({ problems }) => problems),
    'invalid requests',
  ).to.deep.equal([]);
});

/**
 * Starts a provider's server, which is an `Endpoint` that also checks the model's name, and the key unless `isOpen`.
 * It has `keys`, those of all requests; `create(apiKey, modelId?)`, which makes the AI SDK's model;
 * and `model(options?)`, which makes ours, with the right key.
 */
export async function serve(name, version, behaviour = {}) {
  const provider = PROVIDERS[name];
  const { protocol, modelId } = provider;
  const service = Object.assign(new Endpoint(modelId, { protocol, ...behaviour }), { keys: [] });
  const server = createServer(async (request, response) => {
    const fail = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const body = await json(request);
    const [, inUrl] = /^\/v1\/models\/(.+):streamGenerateContent\?alt=sse$/.exec(request.url) ?? [];
    if (inUrl) Object.assign(body, { model: inUrl, stream: true });
    else if (request.url !== provider.path) {
      return response.writeHead(404).end('404 page not found');
    }
    const key = provider.readKey(request.headers);
    service.keys.push(key);
    if (key !== KEY && !behaviour.isOpen) return fail(...provider.wrongKey(key));
    if (body.model !== modelId) return fail(404, provider.wrongModel(body.model));
    await service.answer(body, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const baseURL = `http://127.0.0.1:${server.address().port}/v1`;
  const sdk = load(name, version);
  const create = (apiKey, id = modelId) => provider.create(sdk, { baseURL, apiKey })(id);
  expect(create(KEY).specificationVersion).to.equal(version);
  running.push(service);
  return Object.assign(service, {
    baseURL,
    create,
    model: (options) => fromAiSdk(create(KEY), { maxInputTokens: 50_000, ...options }),
    stop() {
      server.closeAllConnections();
      server.close();
    },
  });
}

/** Describes some behaviour for each version of each of these providers. */
export function describeEach(title, names, body) {
  for (const version of VERSIONS) {
    for (const name of names) {
      describe(`${title}, with ${name} ${version},`, () =>
        body((behaviour) => serve(name, version, behaviour), name, version));
    }
  }
}

export const ALL = Object.keys(PROVIDERS);

/** A chat with a participant that is one call to the library. A turn also has `record` and `error`. */
export function chatOn(model, options = {}) {
  const chat = createConversation(
    (request, context, stream, token) => {
      const responseStreamOptions = { stream, responseText: true };
      const all = { errorMode: 'result', responseStreamOptions, ...options };
      return sendChatParticipantRequest(request, context, all, token).result;
    },
    { model },
  );
  return async (question = 'Hi', more) => {
    const turn = await chat.send(question, more);
    return {
      ...turn,
      record: getTurnRecord(turn.result),
      error: turn.result.errorDetails?.message.replace(/\\(?=\W)/g, ''),
    };
  };
}

/** The buttons of a view whose first question has failed on this model. It has another, and settings. */
export async function buttonsAfterFailure(model) {
  const options = { handler: handlerWith({ retries: 0 }), model, models: [scripted([])] };
  const shown = await openView(options, contextWithSettings());
  await shown.send('Hi');
  const { buttons } = shown;
  shown.view.dispose();
  return buttons;
}

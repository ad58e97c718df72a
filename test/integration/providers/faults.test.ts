import { expect } from 'chai';
import * as vscode from 'vscode';
import { diagnose, StalledError } from '../../../src/providers/faults';

const body = (message, more = {}) => JSON.stringify({ error: { message, ...more } });
/** As Copilot passes on a provider's answer. */
const failed = (message, more?, status = 400) =>
  new Error(`Request Failed: ${status} ${body(message, more)}`);
const limited = (message, more?) =>
  Object.assign(new Error(`Rate limit exceeded\n\n${body(message, more)}`), {
    name: 'ChatRateLimited',
  });
const geminiQuota = (quotaId, limit = 10) =>
  limited(
    `You exceeded your current quota, please check your plan and billing details.\n* Quota exceeded for metric: generate_content_free_tier_requests, limit: ${limit}\nPlease retry in 17.3s.`,
    { status: 'RESOURCE_EXHAUSTED', details: [{ violations: [{ quotaId }] }] },
  );

/** Each must be diagnosed so, also when only its message is left, as in a stored record. */
function recognises(expected, wordings) {
  for (const [who, given, more] of wordings) {
    const error = typeof given === 'string' ? new Error(given) : given;
    it(`is recognised in the words of ${who}: ${error.message.replace(/^Re.*?"message":"|^Rate[^]*?"message":"/, '').slice(0, 50)}`, () => {
      for (const one of [error, new Error(error.message)]) {
        const { advice, ...diagnosis } = diagnose(one);
        expect(diagnosis).to.deep.equal({ ...expected, ...more });
        expect(advice).to.be.a('string');
      }
    });
  }
}

const over = (limit?, sent?) => ({ overflow: { ...(limit && { limit }), ...(sent && { sent }) } });

describe('a request past the window', () => {
  recognises({ kind: 'tooLong', repair: 'window' }, [
    ['Copilot', 'Message exceeds token limit.'],
    [
      'Copilot',
      failed('prompt token count of 70123 exceeds the limit of 64000', {
        code: 'model_max_prompt_tokens_exceeded',
      }),
      over(64000, 70123),
    ],
    ['Copilot', failed('', { code: 'model_max_prompt_tokens_exceeded' })],
    ['Anthropic', failed('prompt is too long: 41828 tokens > 20000 maximum'), over(20000, 41828)],
    [
      'Anthropic',
      failed(
        'input length and `max_tokens` exceed context limit: 190000 + 20000 > 200000, decrease input length or `max_tokens` and try again',
      ),
      over(180000, 190000),
    ],
    [
      'Anthropic',
      failed(
        'Request exceeds the maximum allowed number of bytes.',
        { type: 'request_too_large' },
        413,
      ),
    ],
    [
      'OpenAI',
      failed(
        "This model's maximum context length is 8192 tokens. However, your messages resulted in 8545 tokens. Please reduce the length of the messages.",
      ),
      over(8192, 8545),
    ],
    [
      'OpenAI',
      failed(
        "This model's maximum context length is 8192 tokens. However, you requested 9500 tokens (8000 in the messages, 500 in the functions, and 1000 in the completion).",
      ),
      over(7192, 8500),
    ],
    [
      'OpenAI',
      failed(
        'Your input exceeds the context window of this model. Please adjust your input and try again.',
      ),
    ],
    [
      'OpenAI',
      failed(
        'Input tokens exceed the configured limit of 272,000 tokens. Your messages resulted in 300,120 tokens.',
      ),
      over(272000, 300120),
    ],
    [
      'OpenAI',
      limited(
        'Request too large for gpt-4o in organization org-1 on tokens per min (TPM): Limit 30000, Requested 41000.',
      ),
      over(30000, 41000),
    ],
    [
      'Gemini',
      failed(
        'The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).',
      ),
      over(1048575, 1196265),
    ],
    [
      'Mistral',
      failed(
        'Prompt contains 40000 tokens and 0 draft tokens, too large for model with 32768 maximum context length',
      ),
      over(32768, 40000),
    ],
    [
      'DeepSeek',
      failed(
        "This model's maximum context length is 65536 tokens. However, you requested 78192 tokens (70000 in the messages, 8192 in the completion).",
      ),
      over(57344, 70000),
    ],
    [
      'Qwen',
      failed(
        '<400> InternalError.Algo.InvalidParameter: Range of input length should be [1, 30720]',
      ),
      over(30720),
    ],
    [
      'vLLM',
      failed(
        "'max_tokens' or 'max_completion_tokens' is too large: 2000. This model's maximum context length is 4096 tokens and your request has 2104 input tokens (2000 > 4096 - 2104).",
      ),
      over(2096, 2104),
    ],
    [
      'vLLM',
      failed('The decoder prompt (length 5000) is longer than the maximum model length of 4096.'),
      over(4096, 5000),
    ],
    [
      'vLLM',
      `Error code: 400 - {'object': 'error', 'message': "This model's maximum context length is 6048 tokens. However, you requested 6616 tokens (568 in the messages, 6048 in the completion).", 'code': 400}`,
      over(undefined, 568),
    ],
    [
      'llama.cpp',
      failed('the request exceeds the available context size, try increasing it', {
        n_prompt_tokens: 9000,
        n_ctx: 8192,
      }),
      over(8192, 9000),
    ],
    [
      'llama.cpp',
      failed(
        'request (9000 tokens) exceeds the available context size (8192 tokens), try increasing it',
      ),
      over(8192, 9000),
    ],
    ['Ollama', failed('the input length exceeds the context length')],
    [
      'LM Studio',
      'Trying to keep the first 10136 tokens when context the overflows. However, the model is loaded with context length of only 7866 tokens, which is not enough.',
      over(7866, 10136),
    ],
    [
      'LM Studio',
      'The number of tokens to keep from the initial prompt is greater than the context length',
    ],
    ['LM Studio', 'Input length 6491 exceeds context length 1500', over(1500, 6491)],
    ['Bedrock', failed('Input is too long for requested model.')],
    [
      'xAI',
      failed(
        "This model's maximum prompt length is 131072 but the request contains 537812 tokens.",
      ),
      over(131072, 537812),
    ],
    [
      'a proxy',
      failed('Provider returned error', {
        metadata: {
          raw: body('prompt is too long: 450 tokens > 429 maximum').replace('>', '\\u003e'),
        },
      }),
      over(429, 450),
    ],
  ]);
});

describe('a rule that a repair can meet', () => {
  const repair = (name, wordings) => recognises({ kind: 'refused', repair: name }, wordings);
  repair('alternates', [
    [
      'llama.cpp',
      failed(
        "raise_exception('After the optional system message, con...\n ^\nError: Jinja Exception: After the optional system message, conversation roles must alternate user and assistant roles except for tool calls and results.",
        { type: 'server_error' },
        500,
      ),
    ],
    ['vLLM', failed('Conversation roles must alternate user/assistant/user/assistant/...')],
    [
      'LM Studio',
      failed(
        'Error rendering prompt with jinja template: "Conversation roles must alternate user/assistant/user/assistant/...".',
      ),
    ],
    ['Mistral', failed("Unexpected role 'user' after role 'tool'")],
    [
      'DeepSeek',
      failed(
        'deepseek-reasoner does not support successive user or assistant messages (messages[1] and messages[2] in your input).',
      ),
    ],
    ['Gemini', failed('Please ensure that multiturn requests alternate between user and model.')],
    [
      'Anthropic',
      failed(
        'messages: roles must alternate between "user" and "assistant", but found multiple "user" roles in a row',
      ),
    ],
  ]);
  repair('closing', [
    ['Copilot', 'The last message must be a user message.'],
    ['a back end', failed('Last message must have role `user`.')],
    ['a back end', failed('The conversation must end with a user message.')],
    ['a back end', failed('Expected last role User but got tool')],
    [
      'Gemini',
      failed(
        'Please ensure that single turn requests end with a user role or the role field is empty.',
      ),
    ],
  ]);
  repair('shortIds', [
    ['Mistral', failed('Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9.')],
    ['vLLM', failed('Tool call IDs should be alphanumeric strings with length 9!')],
  ]);
  repair('asksInWords', [
    ['Anthropic', failed('Thinking may not be enabled when tool_choice forces tool use.')],
    ['DeepSeek', failed('Thinking mode does not support this tool_choice')],
    [
      'Qwen',
      failed(
        'The tool_choice parameter does not support being set to required or object in thinking mode',
      ),
    ],
    [
      'LM Studio',
      failed("Invalid tool_choice type: 'object'. Supported string values: none, auto, required"),
    ],
    ['vLLM', failed('tool_choice="required" requires --tool-call-parser to be set')],
  ]);
  repair('unsignedAsText', [
    ['Gemini', failed('Function call is missing a thought_signature in functionCall parts.')],
    [
      'Anthropic',
      failed(
        'messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, but found `tool_use`.',
      ),
    ],
    ['Anthropic', failed('messages.1.content.0: Invalid `signature` in `thinking` block')],
    [
      'DeepSeek',
      failed('Missing `reasoning_content` field in the assistant message at message index 2.'),
    ],
    [
      'DeepSeek',
      failed('The `reasoning_content` in the thinking mode must be passed back to the API.'),
    ],
  ]);
  repair('noImages', [
    ['OpenAI', failed('Invalid content type. image_url is only supported by certain models.')],
    ['OpenAI', failed('You uploaded an unsupported image.')],
    [
      'Anthropic',
      failed(
        'messages.0.content.1.image.source.base64: image exceeds 5 MB maximum: 6000000 bytes > 5242880 bytes',
      ),
    ],
    ['Anthropic', failed('Could not process image')],
    ['Gemini', failed('Unable to process input image. Please retry or report.')],
    [
      'DeepSeek',
      failed(
        'Failed to deserialize the JSON body into the target type: messages[137]: unknown variant `image_url`, expected `text`',
        {},
        422,
      ),
    ],
    ['Mistral', failed('Image input is not enabled for this model')],
    ['vLLM', failed('Qwen/Qwen3-8B is not a multimodal model')],
    [
      'llama.cpp',
      failed('image input is not supported - hint: you may need to provide the mmproj', {}, 500),
    ],
    ['Ollama', failed('this model is missing data required for image input', {}, 500)],
    ['LM Studio', 'Model does not support images. Please use a model that does.'],
    ['Fireworks', failed('Cannot decode or download image')],
    ['OpenRouter', failed('No endpoints found that support image input', {}, 404)],
    ['anyone', failed('The image is corrupt.')],
  ]);
});

describe('a spent quota', () => {
  recognises({ kind: 'quota' }, [
    [
      'OpenAI',
      limited('You exceeded your current quota, please check your plan and billing details.', {
        code: 'insufficient_quota',
      }),
    ],
    ['Anthropic', failed('Your credit balance is too low to access the Anthropic API.')],
    ['Gemini', geminiQuota('GenerateRequestsPerDayPerProjectPerModel-FreeTier')],
    ['Gemini', geminiQuota('GenerateRequestsPerMinutePerProjectPerModel-FreeTier', 0)],
    ['DeepSeek', failed('Insufficient Balance', {}, 402)],
    [
      'Qwen',
      failed('Access denied, please make sure your account is in good standing.', {
        code: 'Arrearage',
      }),
    ],
    ['Ollama', limited('you have reached your weekly usage limit')],
    [
      'Copilot',
      Object.assign(new Error("You've reached your monthly chat messages quota."), {
        name: 'ChatQuotaExceeded',
      }),
    ],
  ]);
});

describe('a rate limit', () => {
  recognises({ kind: 'rateLimit', retry: true }, [
    ['Copilot, for a 503', limited('Unavailable', { code: 'upstream_provider_rate_limit' })],
    [
      'Copilot',
      'Sorry, you have been rate-limited. Please wait 2 minutes 5 seconds before trying again.',
      { waitMs: 125_000 },
    ],
    [
      'OpenAI',
      limited(
        'Rate limit reached for gpt-4o on tokens per min (TPM): Limit 30000, Used 29000, Requested 2000. Please try again in 1m2.5s.',
      ),
      { waitMs: 62_500 },
    ],
    ['OpenAI', limited('Please try again in 120ms.'), { waitMs: 120 }],
    [
      'Azure',
      limited(
        'Requests have exceeded token rate limit of your current pricing tier. Please retry after 7 seconds.',
      ),
      { waitMs: 7000 },
    ],
    [
      'Anthropic',
      limited(
        'This request would exceed the rate limit of 20,000 input tokens per minute. Please reduce the prompt length.',
      ),
    ],
    [
      'Gemini',
      geminiQuota('GenerateRequestsPerMinutePerProjectPerModel-FreeTier'),
      { waitMs: 17_300 },
    ],
    ['Gemini', body(body('Resource has been exhausted (e.g. check quota).', { code: 429 }))],
    ['Mistral', failed('Service tier capacity exceeded for this model.', {}, 429)],
    [
      'Qwen',
      limited('Allocated quota exceeded, please increase your quota limit.', {
        code: 'Throttling.AllocationQuota',
      }),
    ],
    ['a proxy', '429 Too Many Requests. Retry-After: 30', { waitMs: 30_000 }],
  ]);
});

describe('an outage', () => {
  recognises({ kind: 'outage', retry: true }, [
    ...[
      'Server error: 500',
      'Server error: 529',
      'Server error. Stream terminated',
      'Stream closed prematurely',
      'Response contained no choices.',
      'token expired or invalid: 401',
      'Error on conversation request. Check the log for more details.',
      'Please check your firewall rules and network connection then try again. Error Code: terminated: other side closed.',
    ].map((message) => ['Copilot', message]),
    ['Anthropic', body('Overloaded', { type: 'overloaded_error' })],
    ['llama.cpp', failed('Loading model', {}, 503)],
    ['Copilot', "It appears you're not connected to the internet, please check your network."],
    ['Node', 'connect ECONNREFUSED 127.0.0.1:443'],
  ]);
  recognises({ kind: 'stalled', retry: true }, [['this library', new StalledError(300_000)]]);
});

describe('a fault that nothing cures', () => {
  recognises({ kind: 'filtered' }, [
    ...[
      'Response got filtered.',
      'filtered as off_topic by intent classifier',
      'Model declined to respond.',
      'Filtered by Responsible AI Service',
    ].map((message) => ['Copilot', message]),
    [
      'Azure',
      failed(
        "The response was filtered due to the prompt triggering Azure OpenAI's content management policy.",
      ),
    ],
    ['DeepSeek', failed('Content Exists Risk')],
    ['Anthropic', failed('Output blocked by content filtering policy')],
    ['Qwen', failed('Input data may contain inappropriate content.')],
  ]);
  recognises({ kind: 'permission' }, [
    ['OpenAI', 'Incorrect API key provided: none.'],
    ['Anthropic', 'invalid x-api-key'],
    ['Gemini', failed('API key not valid. Please pass a valid API key.')],
    ['Mistral', 'Unauthorized'],
    ['DeepSeek', 'Authentication Fails, Your api key: none is invalid'],
    [
      'VS Code',
      vscode.LanguageModelError.NoPermissions("Language model 'a' cannot be used by 'b'."),
    ],
    [
      'Copilot',
      vscode.LanguageModelError.Blocked(
        'The extension has been temporarily blocked due to making too many requests.',
      ),
    ],
  ]);
  recognises({ kind: 'unavailable' }, [
    ['OpenAI', 'The model `gpt-9` does not exist or you do not have access to it.'],
    ['Ollama', 'model "llama9" not found, try pulling it first'],
    ['LM Studio', failed('No models loaded. Please load a model in the developer page.')],
    ['DeepSeek', failed('Model Not Exist')],
    ['Copilot', 'Not Found'],
    [
      'Copilot',
      failed('no endpoints available for this model under your current plan and policies'),
    ],
    ['Copilot', failed('The requested model is not supported.')],
  ]);
  recognises({ kind: 'tooLong' }, [['Copilot', 'Response too long.']]);
});

describe('a 400 that only quotes the words of a fault', () => {
  for (const words of [
    'prompt is too long: 9 tokens > 5 maximum',
    'roles must alternate',
    'the rate limit or quota exceeded',
    'Response got filtered',
    'an unsupported image',
    'server error, status 503',
    'Insufficient Balance',
  ]) {
    it(`is refused once: ${words}`, () => {
      for (const error of [
        failed(
          `Invalid schema for function 'a': {'type': 'text', 'description': '${words}'} is not valid.`,
        ),
        failed(`Invalid value: '${words}'. Supported values are: 'a'.`),
        failed(`Unknown field in "${words}"`),
        failed('Extra inputs are not permitted', { input: words }),
        failed('Extra inputs are not permitted', { input: { description: words, content: words } }),
      ]) {
        expect(diagnose(error), error.message)
          .to.include({ kind: 'refused' })
          .and.have.keys('kind', 'advice');
      }
    });
  }

  it("is refused once if it names a tool, or a tool's field, that has them in its name", () => {
    for (const name of ['image', 'rate_limit', 'content_filter', 'generate_image', 'image_url']) {
      const error = failed(
        `Invalid schema for function '${name}': '${name}' is not valid under any of the given schemas.`,
      );
      expect(diagnose(error), name).to.have.keys('kind', 'advice').and.include({ kind: 'refused' });
    }
  });
});

describe('a diagnosis', () => {
  it("reads an error's status and causes", () => {
    const kinds = [
      { status: 429 },
      { statusCode: 503 },
      { cause: { code: 'ECONNRESET' } },
      { cause: failed('No') },
      { code: 20 },
    ].map((more) => diagnose(Object.assign(new Error('Oh'), more)).kind);
    expect(kinds).to.deep.equal(['rateLimit', 'outage', 'outage', 'refused', 'other']);
  });

  it('is made of anything, however long or strange', () => {
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    const circular = new Error('Round');
    circular.cause = circular;
    const long = ['"', "'a ", '{"a":', '1', '\\', 'quota ', 'a ', '{"error":"'].map((unit) =>
      unit.repeat(1e6),
    );
    for (const error of [
      undefined,
      null,
      Symbol(),
      [Object.create(null)],
      proxy,
      circular,
      ...long,
    ]) {
      expect(diagnose(error)).to.deep.equal({ kind: 'other' });
    }
  });
});

// Providers' errors, each with what it must be taken for. None was received from a paid service.
import * as vscode from 'vscode';

const body = (message, more = {}) => JSON.stringify({ error: { message, ...more } });
/** As Copilot passes on a provider's answer. */
export const failed = (message, more?, status = 400) =>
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

/** As Copilot passes on a 404 and a 422. */
const notFound = (message, more?) => new Error(JSON.stringify({ message, ...more }));
const unprocessable = (answer) =>
  new Error(
    `Filtered by Responsible AI Service\n\n${typeof answer === 'string' ? body(answer) : JSON.stringify(answer)}`,
  );
/** Copilot drops the body of a 5xx, so these words arrive only through another extension's provider. */
const direct = (message, status) => new Error(`HTTP ${status}: ${body(message)}`);

const over = (limit?, sent?) => ({ overflow: { ...(limit && { limit }), ...(sent && { sent }) } });
const rows = (expected, list) =>
  list.map(([provider, error, more]) => ({
    provider,
    error: typeof error === 'string' ? new Error(error) : error,
    expected: { ...expected, ...more },
  }));

/** In place of a provider, for words that we made up to vary a real message. */
const PARAPHRASE = 'a paraphrase';

/** Read in the source of Copilot Chat 0.67. */
const FROM_SOURCE = [
  ...rows({ kind: 'refused', repair: 'closing' }, [
    ['Copilot', 'Auto mode needs a prompt or a command to route a request.'],
  ]),
  ...rows({ kind: 'outage', retry: true }, [['Copilot, for a 499', 'canceled by server']]),
  ...rows({ kind: 'unavailable' }, [['Copilot', 'Endpoint not found for model auto']]),
  ...rows({ kind: 'filtered' }, [['Copilot, for a 422', 'Filtered by Responsible AI Service\n\n']]),
  ...rows({ kind: 'other', retry: true }, [
    [
      "Anthropic's SDK",
      'Unable to parse tool parameter JSON from model. Please retry your request or adjust your prompt.',
    ],
  ]),
];

/** The words were found in public issues and code. The envelope is the one that Copilot would add. */
const FROM_REPORTS = [
  ...rows({ kind: 'tooLong', repair: 'window' }, [
    [
      'Hugging Face TGI',
      unprocessable({
        error:
          'Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096. Given: 3900 `inputs` tokens and 1024 `max_new_tokens`',
        error_type: 'validation',
      }),
      over(3072, 3900),
    ],
    ['MiniMax', failed('invalid params, context window exceeds limit')],
    [
      'Kimi',
      failed('Your request exceeded model token limit: 262144 (requested: 291351)'),
      over(262144, 291351),
    ],
    ['Z.ai', 'model_context_window_exceeded'],
    ['Groq', failed('Please reduce the length of the messages or completion.')],
  ]),
  ...rows({ kind: 'refused', repair: 'noTools' }, [
    ['llama.cpp', direct('tools param requires --jinja flag', 500)],
    ['llama.cpp', direct('Unsupported param: tools', 500)],
    ['Ollama', failed('registry.ollama.ai/library/llama3:latest does not support tools')],
    [
      'vLLM',
      failed(
        '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
      ),
    ],
    ['OpenRouter', notFound('No endpoints found that support tool use.', { code: 404 })],
    ['Groq', failed('`tool calling` is not supported with this model')],
  ]),
  ...rows({ kind: 'refused', repair: 'noImages' }, [
    ['Copilot', failed('model "gpt-5" not supported for vision', { code: '' })],
    ['vLLM', failed('At most 0 image(s) may be provided in one prompt.')],
  ]),
  ...rows({ kind: 'refused', repair: 'omitFile' }, [
    ['vLLM', failed('At most 4 image(s) may be provided in one prompt. (parameter=image)')],
    [
      'Anthropic',
      failed(
        'messages.38.content.0.pdf.source.base64.data: A maximum of 100 PDF pages may be provided.',
      ),
    ],
    ['Anthropic', failed('The PDF specified is password protected.')],
    ['Anthropic', failed('The PDF specified was not valid.')],
  ]),
  ...rows({ kind: 'refused', repair: 'noThinking' }, [
    [
      'Groq',
      failed(
        "'messages.4' : for 'role:assistant' the following must be satisfied[('messages.4' : property 'reasoning_content' is unsupported)]",
      ),
    ],
  ]),
  ...rows({ kind: 'other', retry: true }, [
    [
      'Groq',
      failed('Failed to call a function.', {
        type: 'invalid_request_error',
        code: 'tool_use_failed',
        failed_generation: 'warn at a spend limit',
      }),
    ],
    [
      'Groq',
      failed('Tool choice is required, but model did not call a tool', { code: 'tool_use_failed' }),
    ],
    [
      'Ollama',
      direct("error parsing tool call: invalid character ']' after object key:value pair", 500),
    ],
  ]),
  ...rows({ kind: 'rateLimit', retry: true }, [
    ['Bedrock', 'Too many tokens, please wait before trying again.'],
    [
      'Bedrock',
      'An error occurred (ThrottlingException) when calling the InvokeModel operation (reached max retries: 4): Too many requests, please wait before trying again.',
    ],
  ]),
  ...rows({ kind: 'outage', retry: true }, [
    ['Bedrock', 'Model has timed out in processing the request. Try your request again.'],
    ['Gemini', 'This model is currently experiencing high demand.'],
    ["OpenAI's SDK", 'Connection error.'],
  ]),
  ...rows({ kind: 'quota' }, [
    ['OpenRouter', 'This request requires more credits'],
    ['OpenRouter', 'Key limit exceeded (monthly limit)'],
    ['Moonshot', limited('You exceeded your current token quota')],
  ]),
  ...rows({ kind: 'permission' }, [
    [
      'Gemini',
      failed('API Key not found. Please pass a valid API key.', {
        code: 400,
        status: 'INVALID_ARGUMENT',
      }),
    ],
    ['Gemini', failed('API key expired. Please renew the API key.')],
  ]),
  ...rows({ kind: 'unavailable' }, [
    ['OpenRouter', notFound('No endpoints found for acme/model.', { code: 404 })],
    ['OpenRouter', failed('acme/model is not a valid model ID')],
  ]),
];

/** Collected earlier with no note of the source, or recalled by a model, and not checked again. */
const UNCHECKED = [
  ...rows({ kind: 'tooLong', repair: 'window' }, [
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
      PARAPHRASE,
      failed('Provider returned error', {
        metadata: {
          raw: body('prompt is too long: 450 tokens > 429 maximum').replace('>', '\\u003e'),
        },
      }),
      over(429, 450),
    ],
  ]),

  ...rows({ kind: 'refused', repair: 'alternates' }, [
    [
      'llama.cpp',
      direct(
        "raise_exception('After the optional system message, con...\n ^\nError: Jinja Exception: After the optional system message, conversation roles must alternate user and assistant roles except for tool calls and results.",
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
  ]),
  ...rows({ kind: 'refused', repair: 'closing' }, [
    ['Copilot', 'The last message must be a user message.'],
    [PARAPHRASE, failed('Last message must have role `user`.')],
    [PARAPHRASE, failed('The conversation must end with a user message.')],
    [PARAPHRASE, failed('Expected last role User but got tool')],
    [
      'Gemini',
      failed(
        'Please ensure that single turn requests end with a user role or the role field is empty.',
      ),
    ],
  ]),
  ...rows({ kind: 'refused', repair: 'shortIds' }, [
    ['Mistral', failed('Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9.')],
    ['vLLM', failed('Tool call IDs should be alphanumeric strings with length 9!')],
  ]),
  ...rows({ kind: 'refused', repair: 'asksInWords' }, [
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
  ]),
  ...rows({ kind: 'refused', repair: 'unsignedAsText' }, [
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
  ]),
  ...rows({ kind: 'refused', repair: 'noImages' }, [
    ['OpenAI', failed('Invalid content type. image_url is only supported by certain models.')],
    [
      'DeepSeek',
      unprocessable(
        'Failed to deserialize the JSON body into the target type: messages[137]: unknown variant `image_url`, expected `text`',
      ),
    ],
    ['Mistral', failed('Image input is not enabled for this model')],
    ['vLLM', failed('Qwen/Qwen3-8B is not a multimodal model')],
    [
      'llama.cpp',
      direct('image input is not supported - hint: you may need to provide the mmproj', 500),
    ],
    ['Ollama', direct('this model is missing data required for image input', 500)],
    ['LM Studio', 'Model does not support images. Please use a model that does.'],
    ['OpenRouter', notFound('No endpoints found that support image input')],
  ]),

  ...rows({ kind: 'quota' }, [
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
  ]),

  ...rows({ kind: 'rateLimit', retry: true }, [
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
    [PARAPHRASE, '429 Too Many Requests. Retry-After: 30', { waitMs: 30_000 }],
  ]),

  ...rows({ kind: 'outage', retry: true }, [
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
    ['llama.cpp', direct('Loading model', 503)],
    ['Copilot', "It appears you're not connected to the internet, please check your network."],
    ['Node', 'connect ECONNREFUSED 127.0.0.1:443'],
  ]),
  ...rows({ kind: 'stalled', retry: true }, [
    ['this library', new Error('The model sent nothing for 300000 ms.')],
  ]),

  ...rows({ kind: 'filtered' }, [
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
  ]),
  ...rows({ kind: 'permission' }, [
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
  ]),
  ...rows({ kind: 'unavailable' }, [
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
  ]),
  ...rows({ kind: 'tooLong' }, [['Copilot', 'Response too long.']]),

  ...rows({ kind: 'refused', repair: 'omitFile' }, [
    ['OpenAI', failed('You uploaded an unsupported image.')],
    [
      'Anthropic',
      failed(
        'messages.0.content.1.image.source.base64: image exceeds 5 MB maximum: 6000000 bytes > 5242880 bytes',
      ),
    ],
    ['Anthropic', failed('Could not process image')],
    ['Gemini', failed('Unable to process input image. Please retry or report.')],
    ['Fireworks', failed('Cannot decode or download image')],
    [PARAPHRASE, failed('The image is corrupt.')],
  ]),
  ...rows({ kind: 'refused' }, [
    [
      'Mistral',
      unprocessable({
        detail: [
          { type: 'extra_forbidden', loc: ['body', 'user'], msg: 'Extra inputs are not permitted' },
        ],
      }),
    ],
    [
      'DeepSeek',
      unprocessable(
        'Failed to deserialize the JSON body into the target type: missing field `content`',
      ),
    ],
  ]),
  ...rows({ kind: 'refused', repair: 'noThinking' }, [
    [
      'Mistral',
      unprocessable({
        detail: [
          {
            type: 'extra_forbidden',
            loc: ['body', 'messages', 2, 'assistant', 'cot_id'],
            msg: 'Extra inputs are not permitted',
          },
        ],
      }),
    ],
  ]),
  ...rows({ kind: 'refused', repair: 'omitFile' }, [
    ['Gemini', failed('The document has no pages.')],
  ]),
  ...rows({ kind: 'outage', retry: true }, [
    ['Gemini', body('The operation was cancelled.', { code: 499, status: 'CANCELLED' })],
  ]),
  ...rows({ kind: 'permission' }, [
    ['OpenRouter', 'No auth credentials found'],
    ['Azure', 'Access denied due to invalid subscription key or wrong API endpoint.'],
    ['Bedrock', "You don't have access to the model with the specified model ID."],
    ['Gemini', failed('User location is not supported for the API use.')],
  ]),
  ...rows({ kind: 'unavailable' }, [
    ['Anthropic', notFound('model: claude-9', { type: 'not_found_error' })],
    ['Gemini', notFound('models/gemini-9 is not found for API version v1beta')],
    [
      'Azure',
      notFound('The API deployment for this resource does not exist.', {
        code: 'DeploymentNotFound',
      }),
    ],
    ['Bedrock', failed('The provided model identifier is invalid.')],
  ]),
];

export const ERROR_MESSAGES = [...FROM_SOURCE, ...FROM_REPORTS, ...UNCHECKED];

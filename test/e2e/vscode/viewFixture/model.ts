// Two models that follow a script, or else say who they are and what they were sent.
import * as vscode from 'vscode';
import { DUPLICATES, MARKUP } from './samples';

const call = (name, input = {}) => ({ name, input });
const select = call('birds_query', {
  sql: 'SELECT species, day, count(*) AS copies\nFROM sightings GROUP BY 1, 2\nHAVING copies > 1',
});
const remove = call('birds_change', {
  sql: 'DELETE FROM sightings WHERE id NOT IN (\n  SELECT min(id) FROM sightings\n  GROUP BY species, day)',
});

/** For a question that has these words, the parts of each response. */
const SCRIPTS = {
  duplicate: [
    [{ reasoning: 'Rows with the same species and day repeat each other.' }, select],
    [DUPLICATES, remove],
    ['Each sighting is now there once.'],
  ],
  'time is it': [['I will look.', select], ['It is noon.']],
  'Save the report': [[call('save')], ['OK.']],
  'Read the log': [[call('read_log')], ['Wrens sang.']],
  'Ask the warden': [[call('ask_warden', { task: 'Tidy up' })], ['The warden is done.']],
  'Tidy up': [[select], [remove], ['Tidied.']],
  'Run ten queries': [
    Array.from({ length: 10 }, (_, id) => call('birds_query', { sql: `SELECT * FROM hide_${id}` })),
    [DUPLICATES],
  ],
  markup: [[MARKUP]],
};

const readText = ({ content }) => content.map(({ value }) => value).join('');

function respond(name, messages, { tools = [], toolMode }) {
  const isQuestion = (message) =>
    message.role === vscode.LanguageModelChatMessageRole.User &&
    !message.content.some(({ callId }) => callId);
  const at = messages.findLastIndex(isQuestion);
  const question = readText(messages[at]);
  const script = Object.entries(SCRIPTS).find(([words]) => question.includes(words))?.[1];
  const round = messages.slice(at).filter(({ content }) => content.some(({ input }) => input));
  if (script) return script[round.length];
  if (toolMode === vscode.LanguageModelChatToolMode.Required) {
    return [call(tools[0].name, select.input)];
  }
  const images = messages.flatMap(({ content }) =>
    content.flatMap(({ mimeType }) => (mimeType?.startsWith('image/') ? mimeType : [])),
  );
  const words = messages.flatMap((one) => readText(one).match(/code word is \w+/g) ?? []);
  const seen = [...words, ...images].join(', ') || 'nothing';
  return [`${name} was asked "${question}", and saw: ${seen}.`];
}

let calls = 0;

function toParts(part) {
  if (typeof part === 'string') {
    return part.split(/(?<= )/).map((word) => new vscode.LanguageModelTextPart(word));
  }
  return part.reasoning
    ? new vscode.LanguageModelThinkingPart(part.reasoning)
    : new vscode.LanguageModelToolCallPart(`${Date.now()}-${calls++}`, part.name, part.input);
}

export function createProvider() {
  const changed = new vscode.EventEmitter();
  let names = ['Heron', 'Wren'];
  return {
    setModels: (next) => ((names = next), changed.fire()),
    onDidChangeLanguageModelChatInformation: changed.event,
    provideLanguageModelChatInformation: () =>
      names.map((name, index) => ({
        id: name,
        name,
        family: name,
        version: '1',
        maxInputTokens: 20_000 - index,
        maxOutputTokens: 1000,
        capabilities: { toolCalling: true, imageInput: true },
        isUserSelectable: true,
        isDefault: index === 0,
      })),
    async provideLanguageModelChatResponse({ name }, messages, options, progress) {
      for (const part of respond(name, messages, options).flatMap(toParts)) {
        progress.report(part);
        await new Promise((resolve) => setTimeout(resolve, 5));
      }
      const usage = { prompt_tokens: 600, completion_tokens: 40 };
      progress.report(vscode.LanguageModelDataPart.json(usage, 'usage'));
    },
    provideTokenCount: async (_model, text) =>
      Math.ceil((typeof text === 'string' ? text : readText(text)).length / 4),
  };
}

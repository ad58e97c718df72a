import type { Effects } from './effects';
import { PROCESS_REPAIRS } from '../providers/repairs';
import { escapeMarkdown } from '../text/markdown';
import { check, MODEL, STRING } from '../text/rules';
import { runTool } from '../tools/runTool';
import { plainRequest } from './plainRequest';
import { lastText } from './result';
import { runChart } from './runChart';

export const REAL_EFFECTS: Effects = {
  send: (model, messages, options, token) => model.sendRequest(messages, options, token),
  runTool,
  repairs: PROCESS_REPAIRS,

  async ask(turn, question, { model = turn.model, prompt, attachments, progress }) {
    check('The question of "ask"', question, STRING);
    check('The model of "ask"', model, MODEL);
    turn.signal.throwIfAborted();
    const {
      responseStreamOptions: shown,
      requestJustification,
      retries,
      stallTimeoutMs,
      tracer,
    } = turn.options;
    if (progress && shown?.progress !== false) shown?.stream.progress(escapeMarkdown(progress));
    const options = {
      prompt,
      requestJustification,
      retries,
      stallTimeoutMs,
      tracer,
      transformText: turn.options.transformText,
      maxInputTokens: model === turn.model ? turn.options.maxInputTokens : undefined,
      builtInTools: false,
    };
    const request = plainRequest(question, model, attachments);
    const input = { request, history: [], options, effects: REAL_EFFECTS, outer: { turn } };
    const { record, turn: inner } = await runChart(input, turn.token);
    turn.signal.throwIfAborted();
    if (record.outcome === 'failed') throw inner.thrown;
    return lastText(record);
  },
};

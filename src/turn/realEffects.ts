import type * as vscode from 'vscode';
import { PROCESS_REPAIRS } from '../providers/RepairMemory';
import { escapeMarkdown } from '../util/markdown';
import { check, MODEL, STRING } from '../util/rules';
import { ledger } from '../tools/ApprovalLedger';
import { runTool, type ToolRun } from '../tools/runTool';
import { isAdHocTool } from '../tools/tool';
import { runAsCaller, runAsParent } from './findParent';
import { createPlainRequest } from './createPlainRequest';
import { getLastText } from './result';
import { hasSafeguards, runChildTurn } from './runChildTurn';
import type { Effects } from './Turn';

export const REAL_EFFECTS: Effects = {
  send: (model, messages, options, token) => model.sendRequest(messages, options, token),
  repairs: PROCESS_REPAIRS,
  ledger,

  runTool(run, callId, turn) {
    const { tool } = run;
    const parent = { turn, callId, token: run.token, isGuarded: hasSafeguards(turn) };
    const { name, description } = tool;
    // An ad hoc tool may pass its call on to the registered one that it wraps.
    return runAsCaller(parent, { name, input: run.options.input }, () => {
      if (!isAdHocTool(tool)) return runTool(run);
      const invoke = (options: ToolRun['options'], token: vscode.CancellationToken) =>
        runAsParent([{ ...parent, token }], token, () => tool.invoke(options, token));
      return runTool({ ...run, tool: { name, description, invoke } });
    });
  },

  async ask(turn, question, { model = turn.models.current, prompt, attachments, progress }) {
    check('The question of "ask"', question, STRING);
    check('The model of "ask"', model, MODEL);
    const { token, signal } = turn;
    signal.throwIfAborted();
    const shown = turn.options.responseStreamOptions;
    if (progress && shown?.progress !== false) shown?.stream.progress(escapeMarkdown(progress));
    const input = {
      request: createPlainRequest(question, model, attachments),
      history: [],
      options: { model, prompt, builtInTools: false },
      effects: REAL_EFFECTS,
    };
    const child = await runChildTurn({ turn, token }, input, token);
    signal.throwIfAborted();
    if (child.record.outcome === 'failed') throw child.turn.live.thrown;
    return getLastText(child.record);
  },
};

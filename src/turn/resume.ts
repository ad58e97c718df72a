import vscode = require('vscode');
import { restorePrompt } from './actors/render';
import type { Turn, TurnInput } from './Turn';
import { vetWaitingCalls } from './actors/vetCalls';
import { fromPaused, type Progress } from '../pause/checkpoint';
import { pendingCalls } from '../state/TurnState';
import { earlierTurnBefore } from '../record/earlierTurns';
import { isResponseTurn } from '../record/history';
import { foldChoice, markedChoice } from '../record/pieces';
import { getTurnRecord, peek } from '../record/read';
import { isAdHocTool, type Tool } from '../tools/tool';

/**
 * The input of the paused turn, if the request picks one of its choices. Otherwise the request is a
 * new question. When in doubt it is too, with a note, and so nothing that waited runs.
 */
export function resumeIfChosen(input: TurnInput): TurnInput {
  const { request, history, options } = input;
  const last = history.at(-1);
  if (!last || !isResponseTurn(last) || !peek(last.result, 'paused')) return input;
  const doubt = (reason: string): TurnInput => ({
    ...input,
    notes: [
      `The paused turn did not go on, as ${reason}. This request was taken as a new question.`,
    ],
  });

  const piece = getTurnRecord(last.result);
  if (!piece?.paused) return doubt('its record is damaged');
  const { state: name, choices } = piece.paused;
  const enteredAt = piece.transitions.at(-2)?.at ?? 0;
  const isSent = (text: string): boolean => foldChoice(text) === foldChoice(request.prompt);
  const choice =
    choices.find(isSent) ?? choices.find((one) => isSent(markedChoice(one, enteredAt)));
  const {
    start,
    request: asked,
    joined: earlier = piece,
  } = earlierTurnBefore(history, history.length);
  if (choice === undefined || (request.command && request.command !== asked?.command)) return input;
  if (!asked || earlier.transitions[0]?.from !== null || earlier.resumed) {
    return doubt('its start is not in the history');
  }

  const paused = fromPaused(earlier);
  if (!paused) return doubt('its checkpoint is damaged');
  const { states = [] } = options;
  const { before, states: known } = paused.progress;
  const index = states.findIndex((state) => state.name === name && state.before === before);
  if (index < 0) return doubt(`the state "${name}" is gone`);
  const unasked = states
    .slice(0, index)
    .find((state) => state.before === 'invokeTools' && !known.includes(state.name));
  if (unasked && pendingCalls(paused.state).length) {
    return doubt(`the state "${unasked.name}" has not seen its calls`);
  }

  const { prompt, command, references, toolReferences } = asked;
  const isNew = ({ id }: vscode.ChatPromptReference): boolean =>
    !references?.some((one) => one.id === id);
  return {
    ...input,
    // VS Code's request has getters that throw without a proposed API, so it is not spread.
    request: Object.create(request, {
      ...Object.fromEntries(
        Object.entries({
          prompt,
          command,
          references: references ?? [],
          toolReferences: toolReferences ?? [],
        }).map(([key, value]) => [key, { value, enumerable: true }]),
      ),
    }) as vscode.ChatRequest,
    history: history.slice(0, start),
    resumed: { choice, earlier, ...paused },
    notes: request.references?.some(isNew) ? ['What was attached to the choice was not sent.'] : [],
  };
}

/** How to find again the model and the tools that states have chosen. A name alone may be another's. */
export function chosenIn({
  store,
  models,
  tools,
  options,
}: Turn): Pick<Progress, 'model' | 'tools'> {
  const { decisions } = store.state;
  const [model, toolset] = [models.current, tools.current];
  const sourceOf = (tool: Tool): 'options' | 'host' | 'state' =>
    options.tools?.includes(tool) ? 'options' : isAdHocTool(tool) ? 'state' : 'host';
  return {
    model: decisions.some((one) => one.model) ? { vendor: model.vendor, id: model.id } : undefined,
    tools: decisions.some((one) => one.tools)
      ? toolset.tools.map((tool) => [tool.name, sourceOf(tool)])
      : undefined,
  };
}

/** Brings back what is live: the model and the tools that states had chosen, and the prompt. */
export async function restore(turn: Turn): Promise<void> {
  const { tools, model: chosen } = turn.resumed!.progress;
  if (tools) {
    const known = { options: turn.options.tools ?? [], host: vscode.lm.tools, state: [] as Tool[] };
    turn.tools.use(
      tools.flatMap(([name, source]) => known[source].find((tool) => tool.name === name) ?? []),
    );
    const gone = tools.map(([name]) => name).filter((name) => !turn.tools.current.get(name));
    if (gone.length) {
      turn.store.note(
        `Tools that a state had chosen are gone after the pause: ${gone.join(', ')}.`,
      );
    }
  }
  if (
    chosen &&
    (chosen.id !== turn.models.current.id || chosen.vendor !== turn.models.current.vendor)
  ) {
    const [model] = await Promise.resolve(vscode.lm.selectChatModels(chosen)).catch(() => []);
    if (model) turn.models.use(model);
    else
      turn.store.note(
        `The model ${chosen.id} is gone after the pause, so ${turn.models.current.id} goes on.`,
      );
  }
  await restorePrompt(turn);
  await vetWaitingCalls(turn);
}

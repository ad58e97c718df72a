import vscode = require('vscode');
import type { StepInput } from '../../machines/context';
import type { PreparedRequest, Turn } from './Turn';

/**
 * The `render` and `rerender` states: builds the next request. They are one function, because the
 * prompt keeps its sections, and renders only those that are new.
 */
export async function render(turn: Turn, { last }: StepInput): Promise<void> {
  turn.prepared = await prepare(turn, last);
}

export async function prepare(turn: Turn, last: boolean): Promise<PreparedRequest> {
  turn.rounds.close();
  const forced = last ? undefined : nextForcedTool(turn);
  const tools = forced ? [forced] : turn.toolset.definitions;
  if (tools.length && lacksTools(turn.model)) turn.model = await otherCopilotModel(turn.model);

  const { model, takesImages } = turn;
  const toolName = (name: string): string => turn.toolset.sentName(name);
  const { steps } = turn.rounds;
  const prompt = await turn.prompt.build({
    model,
    window: model.maxInputTokens,
    tools,
    rounds: steps,
    toolName,
    dialect: takesImages ? {} : { noImages: true },
    ask: last ? { for: 'answer' } : undefined,
  });
  return { model, prompt, tools, forced: !!forced };
}

function nextForcedTool({
  toolsToForce,
  toolset,
  log,
}: Turn): vscode.LanguageModelChatTool | undefined {
  while (toolsToForce.length) {
    const offered = toolset.get(toolsToForce[0]!);
    if (offered) return offered.definition;
    log.notes.add(
      `The reference to the tool ${toolsToForce.shift()} was ignored: it is not available.`,
    );
  }
  return undefined;
}

/** Copilot's o1 models refuse requests with tools. */
const lacksTools = ({ vendor, family }: vscode.LanguageModelChat): boolean =>
  vendor === 'copilot' && /^o1/.test(family);

async function otherCopilotModel(
  model: vscode.LanguageModelChat,
): Promise<vscode.LanguageModelChat> {
  try {
    const others = (await vscode.lm.selectChatModels({ vendor: 'copilot' })).filter(
      (other) => !lacksTools(other),
    );
    return others.find(({ family }) => family === 'gpt-4o') ?? others[0] ?? model;
  } catch {
    return model;
  }
}

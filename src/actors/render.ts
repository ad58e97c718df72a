import type * as vscode from 'vscode';
import type { ActorInput } from '../../machines/context';
import { modelForTools } from '../model/capabilities';
import { windowOf } from '../model/window';
import type { Turn } from './Turn';

/**
 * The `render` and `rerender` states: builds the next request. They are one function, because the
 * prompt keeps its sections, and renders only those that are new.
 */
export async function render(turn: Turn, { last }: ActorInput): Promise<void> {
  turn.append({ type: 'closed', unfinished: 'skipped', at: Date.now() });
  const forced = last ? undefined : nextForcedTool(turn);
  const tools = forced ? [forced] : turn.toolset.definitions;
  const model = tools.length ? await modelForTools(turn.model) : turn.model;
  if (model !== turn.model) turn.note(`${turn.model.id} takes no tools, so ${model.id} was used.`);
  turn.model = model;

  const prompt = await turn.prompt.build({
    model,
    window: windowOf(model),
    tools,
    rounds: turn.live.told(turn.state),
    toolName: (name) => turn.toolset.sentName(name),
    dialect: turn.state.repairs.includes('noImages') ? { noImages: true } : {},
    ask: last ? { for: 'answer' } : undefined,
  });
  turn.rendered = { model, prompt, tools, forced: !!forced };
}

function nextForcedTool(turn: Turn): vscode.LanguageModelChatTool | undefined {
  for (const name of turn.state.toForce) {
    const offered = turn.toolset.get(name);
    if (offered) return offered.definition;
    turn.note(`The reference to the tool ${name} was ignored: it is not available.`);
    turn.append({ type: 'forcing', tools: turn.state.toForce.slice(1) });
  }
  return undefined;
}

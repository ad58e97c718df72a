import vscode = require('vscode');

/** Copilot's o1 models refuse requests with tools. */
const isO1 = ({ vendor, family }: vscode.LanguageModelChat): boolean =>
  vendor === 'copilot' && /^o1/.test(family);

/** The model to use with tools: this one, or for an o1 another of Copilot's, if there is one. */
export async function modelForTools(
  model: vscode.LanguageModelChat,
): Promise<vscode.LanguageModelChat> {
  if (!isO1(model)) return model;
  try {
    const all = await vscode.lm.selectChatModels({ vendor: 'copilot' });
    const others = all.filter((other) => !isO1(other));
    return others.find(({ family }) => family === 'gpt-4o') ?? others[0] ?? model;
  } catch {
    return model;
  }
}

/** Copilot strips the tools from a request to such a model. The stable types lack the field. */
export const deniesTools = (model: vscode.LanguageModelChat): boolean =>
  (model as { capabilities?: { supportsToolCalling?: boolean } }).capabilities
    ?.supportsToolCalling === false;

/** The context size that the user picked for the request's model. The stable types lack it. */
export function chosenWindow(request: object): number | undefined {
  const { modelConfiguration } = request as { modelConfiguration?: { contextSize?: unknown } };
  const size = Number(modelConfiguration?.contextSize);
  return size > 0 ? size : undefined;
}

import type * as vscode from 'vscode';

type Model = vscode.LanguageModelChat;
type Send = Model['sendRequest'];

/** Gives a function that turns a model into one like it, whose requests go through `send`. */
export function wrapModels(
  send: (model: Model, ...args: Parameters<Send>) => ReturnType<Send>,
): (model: Model) => Model {
  // Token counts are cached for each model object, so a model keeps its wrapper.
  const wrappers = new WeakMap<Model, Model>();
  const wrap = (model: Model): Model => {
    const own: Model = {
      // A handler may spread it.
      ...model,
      countTokens: (...args) => model.countTokens(...args),
      sendRequest: (...args) => send(model, ...args),
    };
    // VS Code's models are frozen, and an author's may have its fields on a prototype.
    return Object.create(model, Object.getOwnPropertyDescriptors(own)) as Model;
  };
  return (model) => wrappers.get(model) ?? wrappers.set(model, wrap(model)).get(model)!;
}

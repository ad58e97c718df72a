import type * as vscode from 'vscode';
import { chatApi } from '../util/chatApi';

/** By vendor and id, the latest models that `fromAiSdk` has made. VS Code doesn't know them. */
const ownModels = new Map<string, vscode.LanguageModelChat>();

export function addOwnModel(model: vscode.LanguageModelChat): void {
  ownModels.set(`${model.vendor}/${model.id}`, model);
}

/** The installed or own model of this id. With no vendor, it must be the only one. */
export async function findModel(wanted: {
  id: string;
  vendor?: string;
}): Promise<vscode.LanguageModelChat | undefined> {
  const installed = await Promise.resolve(chatApi.lm.selectChatModels(wanted)).catch(() => []);
  const own = [...ownModels.values()].filter(
    ({ id, vendor }) => id === wanted.id && vendor === (wanted.vendor ?? vendor),
  );
  const [model, other] = [...own, ...installed];
  return wanted.vendor || !other ? model : undefined;
}

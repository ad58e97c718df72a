import MiniSearch from 'minisearch';
import type * as vscode from 'vscode';
import { matchToolName } from './matchToolName';

/** Finds tools by name, or by a plain description of a need. */
export class ToolIndex {
  private readonly names: string[];
  private readonly index = new MiniSearch({ fields: ['name', 'description'] });

  constructor(tools: readonly vscode.LanguageModelChatTool[]) {
    this.names = tools.map(({ name }) => name);
    this.index.addAll(tools.map(({ name, description }, id) => ({ id, name, description })));
  }

  /** The names of the best tools, best first. A tool's exact name always ranks first. */
  search(query: string, limit: number): string[] {
    const named = matchToolName(query.trim(), this.names);
    const ranked = this.index.search(query).map(({ id }) => this.names[id as number]!);
    return [...new Set([...(named ? [named] : []), ...ranked])].slice(0, limit);
  }
}

import type * as vscode from 'vscode';
import { portableDescription, portableSchema } from '../providers/schemas';
import { toValidName, uniqueToolNames } from '../record/names';
import { chatApi } from '../util/chatApi';
import { getOrCreate } from '../util/collections';
import { warnOnce } from '../util/warnings';
import { matchToolName } from './matchToolName';
import type { Tool } from './tool';

/** Copilot refuses a request with more. */
export const MAX_TOOLS = 128;

export const FIND_TOOLS = 'find_tools';
export const READ_MORE = 'read_more';
export const FINAL_ANSWER = 'final_answer';

/** The tools that can run in a turn, under names and definitions that every provider accepts. */
export class Toolset {
  /** The author's, and those that the user referenced. */
  readonly tools: readonly Tool[];
  /** What was left out, for the record. */
  readonly notes: string[] = [];
  private readonly byName = new Map<string, Tool>();
  private readonly builtIn: Set<string>;
  private readonly sentNames = new Map<string, string>();
  private readonly ownNames = new Map<string, string>();
  /** The definitions for the kind of model that was last used. */
  private defined = { kind: '', tools: new Map<Tool, vscode.LanguageModelChatTool>() };

  /**
   * @param referenced Names of tools that the user asked for. They need not be among `tools`.
   * @param builtIn The library's own. An author's tool of the same name replaces one.
   */
  constructor(tools: readonly Tool[], referenced: readonly string[], builtIn: readonly Tool[]) {
    const { byName } = this;
    const repeated: Tool[] = [];
    for (const tool of tools) {
      if (!byName.has(tool.name)) byName.set(tool.name, tool);
      else if (byName.get(tool.name) !== tool) repeated.push(tool);
    }
    for (const name of referenced) {
      const tool = byName.get(name) ?? chatApi.lm.tools.find((known) => known.name === name);
      if (tool) byName.set(name, tool);
    }
    const ours = builtIn.filter(({ name }) => !byName.has(name));
    this.builtIn = new Set(ours.map(({ name }) => name));

    const room = this.isBuiltIn(FIND_TOOLS)
      ? Infinity
      : MAX_TOOLS - Number(this.isBuiltIn(FINAL_ANSWER));
    const byPriority = putFirst([...byName.values()], (name) => referenced.includes(name));
    const excess = byPriority.slice(room);
    for (const { name } of excess) byName.delete(name);
    this.leaveOut(repeated, 'an earlier tool has the same name');
    this.leaveOut(excess, `a request takes at most ${MAX_TOOLS}`);
    this.tools = [...byName.values()];
    for (const tool of ours) byName.set(tool.name, tool);

    // Names that are legal as they stand are claimed first, so that they never change.
    const names = uniqueToolNames();
    for (const { name } of putFirst([...byName.values()], (name) => name === toValidName(name))) {
      const sent = names.claim(name);
      this.sentNames.set(name, sent);
      this.ownNames.set(sent, name);
    }
  }

  /** By the tool's own name. */
  get(name: string): Tool | undefined {
    return this.byName.get(name);
  }

  /** False also if an author's tool has taken the name of a built-in one. */
  isBuiltIn(name: string): boolean {
    return this.builtIn.has(name);
  }

  /** The name that the model knows a tool by. */
  sentName(name: string): string {
    return this.sentNames.get(name) ?? toValidName(name);
  }

  /** The tool's own name for the one that the model used, which may be spelled a little off. */
  ownName(used: string): string {
    if (this.byName.has(used) && !this.ownNames.has(used)) return used;
    const sent = this.ownNames.has(used) ? used : matchToolName(used, [...this.ownNames.keys()]);
    return this.ownNames.get(sent ?? used) ?? used;
  }

  /** The definition to send. It is a copy: VS Code would lose getters, and pass on extra properties. */
  define(tool: Tool, model: vscode.LanguageModelChat): vscode.LanguageModelChatTool {
    const kind = `${model.vendor} ${model.family}`;
    if (this.defined.kind !== kind) this.defined = { kind, tools: new Map() };
    return getOrCreate(this.defined.tools, tool, () => ({
      name: this.sentName(tool.name),
      description: portableDescription(String(tool.description || tool.name), model),
      inputSchema: portableSchema(tool.inputSchema, model),
    }));
  }

  private leaveOut(tools: Tool[], reason: string): void {
    if (!tools.length) return;
    const note = `Tools left out, as ${reason}: ${tools.map(({ name }) => name).join(', ')}.`;
    this.notes.push(note);
    warnOnce(note);
  }
}

const putFirst = (tools: Tool[], test: (name: string) => boolean): Tool[] =>
  tools.sort((a, b) => Number(test(b.name)) - Number(test(a.name)));

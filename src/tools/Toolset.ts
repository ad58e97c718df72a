import vscode = require('vscode');
import { legalName, uniqueToolNames } from '../record/names';
import { isObject, parseObject, toJson, wellFormedJson } from '../text/json';
import type { Tool } from './tool';

/** Copilot refuses a request with more. */
const MAX_TOOLS = 128;

interface OfferedTool {
  tool: Tool;
  /** As sent: plain JSON, since getters would be lost and extra properties would leak. */
  definition: Required<vscode.LanguageModelChatTool>;
}

const warnedAbout = new WeakSet<Tool>();

/** The tools that a model is offered, made acceptable to every provider. */
export class Toolset {
  readonly offered: OfferedTool[];
  readonly definitions: vscode.LanguageModelChatTool[];
  /** What was left out, for the record. */
  readonly notes: string[] = [];

  /** @param referenced Names of tools that the user asked for. They need not be among `tools`. */
  constructor(tools: readonly Tool[], referenced: readonly string[] = []) {
    const byName = new Map<string, Tool>();
    const repeated: Tool[] = [];
    for (const tool of tools) {
      if (!byName.has(tool.name)) byName.set(tool.name, tool);
      else if (byName.get(tool.name) !== tool) repeated.push(tool);
    }
    for (const name of referenced) {
      const tool = byName.get(name) ?? vscode.lm.tools.find((known) => known.name === name);
      if (tool) byName.set(name, tool);
    }

    const all = [...byName.values()];
    const excess = firstThose(all, ({ name }) => referenced.includes(name)).slice(MAX_TOOLS);
    const kept = all.filter((tool) => !excess.includes(tool));
    this.leaveOut(repeated, 'an earlier tool has the same name');
    this.leaveOut(excess, `a request takes at most ${MAX_TOOLS}`);

    // Names that are legal as they stand are claimed first, so that they never change.
    const names = uniqueToolNames();
    const legalFirst = firstThose(kept, ({ name }) => name === legalName(name));
    const sentNames = new Map(legalFirst.map((tool) => [tool, names.claim(tool.name)]));
    this.offered = kept.map((tool) => ({ tool, definition: define(tool, sentNames.get(tool)!) }));
    this.definitions = this.offered.map(({ definition }) => definition);
  }

  /** By the tool's own name. */
  get(name: string): OfferedTool | undefined {
    return this.offered.find(({ tool }) => tool.name === name);
  }

  /** The name that the model knows a tool by. */
  sentName(name: string): string {
    return this.get(name)?.definition.name ?? legalName(name);
  }

  /** The tool's own name for the one that the model used. */
  ownName(sentName: string): string {
    return this.offered.find((one) => one.definition.name === sentName)?.tool.name ?? sentName;
  }

  private leaveOut(tools: Tool[], reason: string): void {
    if (!tools.length) return;
    const note = `Tools left out, as ${reason}: ${tools.map(({ name }) => name).join(', ')}.`;
    this.notes.push(note);
    if (tools.some((tool) => !warnedAbout.has(tool))) console.warn(`chat-turn-machine: ${note}`);
    for (const tool of tools) warnedAbout.add(tool);
  }
}

const firstThose = (tools: Tool[], test: (tool: Tool) => boolean): Tool[] => [
  ...tools.filter(test),
  ...tools.filter((tool) => !test(tool)),
];

/** Providers answer 400 to a schema that is not of an object with properties. */
function define(tool: Tool, name: string): OfferedTool['definition'] {
  const schema = parseObject(wellFormedJson(toJson(tool.inputSchema)));
  const properties = isObject(schema.properties) ? schema.properties : {};
  return {
    name,
    description: String(tool.description || tool.name).toWellFormed(),
    inputSchema: { ...schema, type: 'object', properties },
  };
}

import type * as vscode from 'vscode';
import { chatApi } from '../util/chatApi';
import { isCall, mapParts, type ModelRequest } from './messages';
import { asList, asObject } from './schemaRefs';

type Tool = vscode.LanguageModelChatTool;
type Renames = ReadonlyMap<string, string>;

const MAX_LENGTH = 64;

/** Anthropic refuses a request in which a tool has any other name for a top-level property. */
export const isPortableName = (name: string): boolean => /^[\w.-]{1,64}$/.test(name);

/** Gives properties such as `$filter` a portable name, in the tools and in the earlier calls. */
export function renameProperties(request: ModelRequest): ModelRequest {
  const byTool = new Map<string, Renames>();
  const tools = request.tools.map((tool) => {
    const renames = chooseNames(tool);
    if (!renames.size) return tool;
    byTool.set(tool.name, renames);
    return { ...tool, inputSchema: renameInSchema(asObject(tool.inputSchema), renames) };
  });
  if (!byTool.size) return request;
  return mapParts({ ...request, tools }, (part) => {
    if (!isCall(part) || !byTool.has(part.name)) return part;
    const input = renameKeys(part.input, byTool.get(part.name)!);
    return new chatApi.LanguageModelToolCallPart(part.callId, part.name, input);
  });
}

/** A call's input under the names that the tool declares. */
export function restoreProperties(input: unknown, tool: Tool | undefined): unknown {
  const renames = tool && chooseNames(tool);
  if (!renames?.size || asObject(input) !== input) return input;
  return renameKeys(asObject(input), new Map([...renames].map(([own, sent]) => [sent, own])));
}

function chooseNames({ inputSchema }: Tool): Renames {
  const names = Object.keys(asObject(asObject(inputSchema).properties));
  const renames = new Map<string, string>();
  if (names.every(isPortableName)) return renames;
  const taken = new Set(names);
  for (const name of names.filter((one) => !isPortableName(one))) {
    const words = name.split(/[^\w.-]+/).filter(Boolean);
    const base = words.join('_').slice(0, MAX_LENGTH - 8) || 'field';
    let sent = base;
    for (let n = 2; taken.has(sent); n++) sent = `${base}_${n}`;
    taken.add(sent);
    renames.set(name, sent);
  }
  return renames;
}

function renameInSchema(schema: Record<string, unknown>, renames: Renames): object {
  const properties = { ...asObject(schema.properties) };
  // The tool's description and its error messages still use the declared name.
  for (const name of renames.keys()) {
    const property = asObject(properties[name]);
    const description = [property.description, `Also called "${name}".`].filter(Boolean).join(' ');
    properties[name] = { ...property, description };
  }
  const required = asList(schema.required).map((name) => renames.get(String(name)) ?? name);
  return {
    ...schema,
    properties: renameKeys(properties, renames),
    ...(required.length > 0 && { required }),
  };
}

const renameKeys = (object: object, renames: Renames): object =>
  Object.fromEntries(
    Object.entries(object).map(([key, value]) => [renames.get(key) ?? key, value]),
  );

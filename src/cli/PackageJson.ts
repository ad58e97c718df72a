import { applyEdits, format, modify, parse, parseTree, printParseErrorCode } from 'jsonc-parser';
import type { FormattingOptions, JSONPath, ParseError } from 'jsonc-parser';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { getErrorMessage } from '../util/errors';
import { isObject } from '../util/json';
import type { Change } from './changes';

const BOM = /^\uFEFF/;

/** Whether a value is a `%key%`, which VS Code replaces from package.nls.json. */
export const isLocalized = (value: unknown): value is string =>
  typeof value === 'string' && /^%[^%\s]+%$/.test(value);

/** An extension's package.json, edited in memory. An edit leaves all other text as it was. */
export class PackageJson {
  private readonly original: string;
  private readonly formatting: FormattingOptions;
  private text: string;
  private messages?: Record<string, unknown>;

  constructor(readonly folder: string) {
    if (!existsSync(join(folder, 'package.json'))) {
      throw new Error(
        `There is no package.json in ${folder}. Run this in your extension's folder.`,
      );
    }
    this.original = readText(folder, 'package.json');
    this.text = this.original.replace(BOM, '');
    parseObject('package.json', this.text, { disallowComments: true });
    const indent = /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? '  ';
    const insertSpaces = !indent.startsWith('\t');
    this.formatting = { insertSpaces, tabSize: insertSpaces ? indent.length : 4 };
  }

  get<T>(path: readonly string[], schema: v.GenericSchema<unknown, T>): T {
    this.checkUnique(path);
    return readValue(JSON.parse(this.text), path, schema);
  }

  set(path: JSONPath, value: unknown): void {
    this.checkUnique(path);
    const [edit] = modify(this.text, path, value, {});
    const text = applyEdits(this.text, [edit!]);
    // With `formattingOptions`, `modify` would also reformat the author's part of these lines.
    const [start, end] = [edit!.offset, edit!.offset + edit!.content.length];
    const wasEmpty = /[[{]/.test(text[start - 1]!);
    const isNew = (offset: number) =>
      wasEmpty ? offset >= start && offset <= end : offset > start && offset < end;
    const spacing = format(text, undefined, this.formatting).filter(({ offset }) => isNew(offset));
    this.text = applyEdits(text, spacing);
  }

  /** Adds to the end of an array, which need not exist yet. */
  append(path: JSONPath, value: unknown): void {
    this.set([...path, -1], value);
  }

  /** The English text of a `%key%`. Any other text is returned as it is. */
  localize(text: string): string {
    const name = 'package.nls.json';
    if (!isLocalized(text)) return text;
    if (!existsSync(join(this.folder, name))) {
      throw new Error(`package.json has ${text}, but there is no ${name} that gives its text.`);
    }
    this.messages ??= parseObject(name, readText(this.folder, name).replace(BOM, ''), {
      allowTrailingComma: true,
    });
    const found = this.messages[text.slice(1, -1)];
    const message = isObject(found) ? found.message : found;
    if (typeof message === 'string') return message;
    throw new Error(`package.json has ${text}, but ${name} has no text for it.`);
  }

  get changes(): Change[] {
    const after = (BOM.exec(this.original)?.[0] ?? '') + this.text;
    return after === this.original ? [] : [{ path: 'package.json', before: this.original, after }];
  }

  /** Of two equal keys, VS Code reads the last, and an edit would go to the first. */
  private checkUnique(path: Readonly<JSONPath>): void {
    let node = parseTree(this.text);
    for (const [depth, key] of path.entries()) {
      const children = node?.children ?? [];
      const found = children.filter(
        (child) => child.type === 'property' && child.children![0]!.value === key,
      );
      if (found.length > 1) {
        const place = path.slice(0, depth + 1).join('.');
        throw new Error(`package.json has "${place}" twice. Merge them into one.`);
      }
      node = typeof key === 'number' ? children[key] : found[0]?.children![1];
    }
  }
}

/** The value at a path. It throws, and names the place, if that value doesn't fit the schema. */
export function readValue<T>(
  json: unknown,
  path: readonly string[],
  schema: v.GenericSchema<unknown, T>,
): T {
  let value = json;
  for (const [depth, key] of path.entries()) {
    if (value !== undefined && !isObject(value)) {
      throw new Error(`In package.json, ${path.slice(0, depth).join('.')} must be an object.`);
    }
    value = (value as Record<string, unknown> | undefined)?.[key];
  }
  const { success, output, issues } = v.safeParse(schema, value);
  if (success) return output;
  const [issue] = issues;
  const place = [...path, ...(issue.path ?? []).map(({ key }) => key)].join('.');
  const problem = issue.input === undefined ? 'is missing' : `is wrong. ${issue.message}`;
  throw new Error(`In package.json, ${place} ${problem}.`);
}

/** Bytes that aren't UTF-8 are refused, since they could not be written back. */
function readText(folder: string, name: string): string {
  try {
    const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
    return decoder.decode(readFileSync(join(folder, name)));
  } catch (cause) {
    throw new Error(`${name} could not be read: ${getErrorMessage(cause)}`, { cause });
  }
}

export function parseObject(
  name: string,
  text: string,
  options: Parameters<typeof parse>[2],
): Record<string, unknown> {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, options);
  if (errors[0]) {
    const lines = text.slice(0, errors[0].offset).split('\n');
    const problem = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, ' $&');
    const place = `${name}:${lines.length}:${lines.at(-1)!.length + 1}`;
    throw new Error(`${place} is not valid JSON: ${problem.toLowerCase()}.`);
  }
  if (isObject(value)) return value;
  throw new Error(`${name} must hold an object.`);
}

// Searches the author's code by patterns. What it finds is only printed, and never edited.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Participant } from './participants';

export interface Source {
  path: string;
  text: string;
}

/** A call of `createChatParticipant`. */
export interface Registration {
  source: Source;
  place: string;
  /** The variable that holds the participant, if any. */
  variable?: string;
  /** Absent if the handler is written in the call itself. */
  handler?: string;
  /** The nearest name for an `ExtensionContext` above the call. */
  context?: string;
}

const SKIPPED_FOLDER = /^(\..*|node_modules|dist|out|build|coverage)$/;
const SEARCHED_FILE = /(?<!\.d|\.min)\.([cm]?[jt]sx?|vue|svelte)$|^package(\.nls)?\.json$/;
/** A larger file is a bundle. */
const MAX_BYTES = 1_000_000;
const REGISTRATION =
  /(?:(?<![\w$.])([\w$.]+)(?:\s*:\s*[\w.]+)?\s*=\s*(?:[\w$]+\.)*)?\bcreateChatParticipant\(\s*([^,]+),\s*(?:([\w$.]+),?\s*\))?/g;
const CONTEXT = /\b(\w+)\s*:\s*(?:\w+\.)?ExtensionContext\b|\bactivate\s*\(\s*(\w+)/g;

export function readSources(folder: string, inside = ''): Source[] {
  return readdirSync(join(folder, inside), { withFileTypes: true }).flatMap((entry) => {
    const path = posix.join(inside, entry.name);
    if (entry.isDirectory()) {
      return SKIPPED_FOLDER.test(entry.name) ? [] : readSources(folder, path);
    }
    if (!entry.isFile() || !SEARCHED_FILE.test(entry.name)) return [];
    const file = join(folder, path);
    return statSync(file).size > MAX_BYTES ? [] : [{ path, text: readFileSync(file, 'utf8') }];
  });
}

export const getLineNumber = ({ text }: Source, offset: number): number =>
  text.slice(0, offset).split('\n').length;

/** Where a participant is created: by its id, by a constant that holds the id, or as the only one. */
export function findRegistration(
  { id }: Participant,
  sources: readonly Source[],
  isOnlyParticipant: boolean,
): Registration | undefined {
  const calls = sources
    .filter(({ path, text }) => text.includes('createChatParticipant') && !isTest(path))
    .flatMap((source) =>
      [...source.text.matchAll(REGISTRATION)].map((match) => ({ source, match })),
    );
  const constants = sources.flatMap(({ text }) =>
    text.includes(id)
      ? [...text.matchAll(/\b(\w+)\s*(?::\s*string\s*)?[=:]\s*['"`]([^'"`\n]+)['"`]/g)]
          .filter(([, , value]) => value === id)
          .map(([, name]) => name)
      : [],
  );
  const isId = (code: string) =>
    code.slice(1, -1) === id || constants.includes(code.split('.').at(-1));
  const call =
    calls.find(({ match }) => isId(match[2]!.trim())) ?? (isOnlyParticipant ? calls[0] : undefined);
  if (!call) return undefined;
  const { source, match } = call;
  const place = `${source.path}:${getLineNumber(source, match.index)}`;
  const [, typed, untyped] = [...source.text.slice(0, match.index).matchAll(CONTEXT)].at(-1) ?? [];
  return { source, place, variable: match[1], handler: match[3], context: typed ?? untyped };
}

const isTest = (path: string): boolean => /(^|\/)(tests?|__\w+__)\/|\.(test|spec)\./.test(path);

import { createRandomId } from '../exchange';

/** The Copilot harness hands a model a result of more than 8,192 bytes only as a file's path. */
const MAX_RESULT_BYTES = 8192;
/** For the lines that say how to go on. */
const FOOTER_BYTES = 400;
const MAX_KEPT_ANSWERS = 20;

const NEXT = /^\W*(next( page)?|continue|more)\W*$/i;

interface Asked {
  question: string;
  command?: string;
  files?: string[];
}

/** A model that wants a page may repeat any part of what it asked, or leave it out. */
const isNew = ({ question, command, files }: Asked, before?: Asked): boolean =>
  !NEXT.test(question) &&
  ((!!question?.trim() && question !== before?.question) ||
    (!!command && command !== before?.command) ||
    !!files?.some((file) => !before?.files?.includes(file)));

/**
 * Serves a participant tool's answers a page at a time. The tool has no input for a page, so each
 * page names the next as a `conversation` of the form `id:answer:page`.
 */
export class Pages {
  private readonly answers = new Map<string, { asked: Asked; pages: string[] }>();

  /** The first page of an answer, which for most is all of it. */
  add(conversation: string, asked: Asked, text: string): string {
    const key = `${conversation}:${createRandomId()}`;
    const pages = split(text, MAX_RESULT_BYTES - FOOTER_BYTES);
    if (pages.length > 1) this.answers.set(key, { asked, pages });
    if (this.answers.size > MAX_KEPT_ANSWERS) this.answers.delete([...this.answers.keys()][0]!);
    return addFooter(key, pages, 1);
  }

  /** The page that a `conversation` names, or `undefined` if there is a new question to answer. */
  find(conversation: string, input: Asked): string | undefined {
    const [, key, id, page] = /^((\w+):\w+):(\d+)$/.exec(conversation) ?? [];
    if (!key) return undefined;
    const { pages, asked } = this.answers.get(key) ?? {};
    if (isNew(input, asked)) return undefined;
    if (pages?.[Number(page) - 1] !== undefined) return addFooter(key, pages, Number(page));
    throw new Error(
      pages
        ? `That answer has only the pages 1 to ${pages.length}.`
        : `That answer's pages are no longer kept. Ask again, with conversation "${id}".`,
    );
  }
}

function addFooter(key: string, pages: readonly string[], page: number): string {
  const position = pages.length > 1 ? `Page ${page} of ${pages.length}. ` : '';
  const next =
    page < pages.length
      ? `The answer is not complete. For the next page, call this tool again with question "next" and conversation "${key}:${page + 1}".`
      : `To ask a further question, pass conversation "${key.split(':')[0]}".`;
  return `${pages[page - 1]}\n\n[${position}${next}]`;
}

/** Pieces that join to the text. Each ends after a line, or else a word, so that the caller's redaction
 * sees a secret whole. */
function split(text: string, maxBytes: number): string[] {
  const [encoder, buffer] = [new TextEncoder(), new Uint8Array(maxBytes)];
  const pages: string[] = [];
  let start = 0;
  do {
    // One character more than can fit, so that a surrogate pair at the end is not halved.
    const { read } = encoder.encodeInto(text.slice(start, start + maxBytes + 1), buffer);
    let page = text.slice(start, start + read);
    const end = page.lastIndexOf('\n') + 1 || page.search(/\s\S*$/) + 1 || read;
    if (start + read < text.length) page = page.slice(0, end);
    pages.push(page);
    start += page.length;
  } while (start < text.length);
  return pages;
}

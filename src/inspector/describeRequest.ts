import type { HTMLTracer } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import type { Prompt } from '../prompt/Prompt';
import { countSections, Section } from '../prompt/Section';
import { isDataPart } from '../providers/hostParts';
import { getRepair } from '../providers/repairs';
import { toBase64 } from '../util/bytes';
import { chatApi } from '../util/chatApi';
import { compact } from '../util/collections';
import { fullLength, keptLength } from '../util/cut';
import { facts, number, plural } from './format';
import type { PageMessage, PageRequest } from './protocol';

/** A request that a turn sent in this process. No record holds one. */
export interface TracedRequest extends Pick<
  Prompt,
  'tools' | 'sections' | 'missing' | 'window' | 'count'
> {
  /** The id of the listed turn that sent it, itself or through a sub-agent. */
  turn: string;
  step: number;
  model: string;
  forced: boolean;
  repairs: readonly string[];
  /** How many questions the history has. */
  earlierTurns: number;
  /** Reasoning may hold what `transformText` takes out of the text. */
  showsThinking: boolean;
  tracer?: HTMLTracer;
}

/**
 * A request as it was sent. Its counts are exact, and made only now that somebody looks.
 *
 * @param before The request that was sent last before it, in any turn.
 */
export async function describeRequest(
  request: TracedRequest,
  before?: TracedRequest,
): Promise<PageRequest> {
  const { window, model, tools, forced, repairs, count } = request;
  const messages = listMessages(request);
  const counting = messages.map(async ({ section, ...message }) => ({
    ...message,
    tokens: await countSections([section], count),
  }));
  return {
    window,
    facts: facts(model, forced ? `${tools[0]!.name} required` : plural(tools.length, 'tool')),
    notes: compact(
      before && describeRepeats(before, request),
      ...repairs.map(
        (name) => `Then repaired: requests to this model ${getRepair(name)?.description}.`,
      ),
    ),
    cuts: describeCuts(request),
    hasTracer: !!request.tracer,
    messages: await Promise.all(counting),
  };
}

type Uncounted = Omit<PageMessage, 'tokens'> & { section: Section };

function listMessages({ sections, tools, showsThinking }: TracedRequest): Uncounted[] {
  return sections.flatMap((section): Uncounted[] => {
    const { kind, label, cut, amount } = section.info;
    if (kind === 'tools' && tools.length) {
      const texts = tools.map(({ name, ...rest }) => `${name} ${JSON.stringify(rest, null, 2)}`);
      return [{ section, kind, label, role: kind, texts, images: [] }];
    }
    return section.messages.map((message) => {
      const texts = message.content.map((part) => getText(part, showsThinking));
      const images = message.content
        .flatMap((part): unknown => (part as vscode.LanguageModelToolResultPart).content ?? part)
        .filter(isDataPart)
        .filter(({ mimeType }) => mimeType.startsWith('image/'))
        .map(({ mimeType, data }) => ({ mimeType, data: toBase64(data) }));
      const text = texts.join('').replace(/^result .*\n/, '');
      const { sent = keptLength(text), of = fullLength(text), unit = 'character' } = amount ?? {};
      return {
        section: new Section(section.info, [message]),
        kind,
        label,
        role: message.role === chatApi.LanguageModelChatMessageRole.User ? 'user' : 'assistant',
        texts,
        images,
        amount: cut && sent < of ? `${number(sent)} of ${plural(of, unit)} sent` : undefined,
      };
    });
  });
}

function getText(part: unknown, showsThinking?: boolean): string {
  if (part instanceof chatApi.LanguageModelTextPart) return part.value;
  if (part instanceof chatApi.LanguageModelToolCallPart) {
    return `call ${part.callId}: ${part.name} ${JSON.stringify(part.input)}`;
  }
  if (part instanceof chatApi.LanguageModelToolResultPart) {
    return `result ${part.callId}:\n${part.content.map((one) => getText(one)).join('\n')}`;
  }
  if (isDataPart(part)) return `(${part.mimeType}, ${plural(part.data.length, 'byte')})`;
  return showsThinking
    ? `(thinking) ${(part as { value: string }).value}`
    : '(thinking, not shown)';
}

/** How much a provider's cache could serve: the start that is the same, in whole messages. */
function describeRepeats(before: TracedRequest, request: TracedRequest): string {
  const toTexts = (one: TracedRequest) => listMessages(one).map(({ texts }) => texts.join(''));
  const [earlier, texts] = [toTexts(before), toTexts(request)];
  const differs = texts.findIndex((text, index) => text !== earlier[index]);
  const same = differs < 0 ? texts : texts.slice(0, differs);
  const percent = Math.floor((100 * same.join('').length) / texts.join('').length);
  const turn = before.turn === request.turn ? '' : ` of turn ${before.turn}`;
  const model = before.model === request.model ? '' : ', which went to another model';
  if (percent) return `Its first ${percent}% repeats the last request${turn}${model}.`;
  const why =
    JSON.stringify(before.tools) === JSON.stringify(request.tools) ? '' : ' The tools differ.';
  return `It does not start like the last request${turn}${model}.${why}`;
}

/** What a request lacks, and what it holds only in part. */
function describeCuts({ missing, sections, earlierTurns }: TracedRequest): string[] {
  const { summarized, turns, attachments, rounds, guidance } = missing;
  const ofAll = `of ${plural(earlierTurns, 'earlier turn')} left out, as`;
  const noRoom = 'left out, as the window has no room';
  const reasons = compact(...new Set(sections.map(({ info }) => info.cut)));
  return compact(
    summarized && `${number(summarized)} ${ofAll} a summary stands for them`,
    turns &&
      `${number(turns)} ${ofAll} the window filled up, and room was cleared for several requests`,
    attachments && `${plural(attachments, 'attachment')} ${noRoom}`,
    rounds && `${plural(rounds, 'early round')} of this turn ${noRoom}`,
    guidance && `The guidance ${noRoom}`,
    ...reasons.map((reason) => {
      const [first, ...more] = sections.filter(({ info }) => info.cut === reason);
      return `${first!.info.label}${more.length ? ` and ${more.length} more` : ''}: ${reason}`;
    }),
  );
}

import vscode = require('vscode');
import { getRepair } from '../../providers/repairs';
import { isFinal } from '../../../machines/context';
import { isDataPart } from '../../providers/hostParts';
import { sumTokens } from '../../prompt/planner/planAttachments';
import { measureRepeatedPrefix } from '../../prompt/repeats';
import { countSections, Section, toolsSection } from '../../prompt/Section';
import { toBase64 } from '../../util/bytes';
import { isObject } from '../../util/json';
import type { TracedRequest } from './TracedRequest';
import { describeAmount, describeCuts } from './cuts';
import { badge, facts, heading, html, note, number, plural, pre, prettyJson } from './html';
import { preview, warning, type Content, type Html } from './html';
import { describeData, thumbnail } from './image';
import type { PageTurn } from './PageTurn';

const renders = (state: string): boolean => state === 'render' || state === 'rerender';

/** The request that a step built or sent, or for a final step the last one. */
export function requestFor(
  { record: { transitions }, requests = [] }: PageTurn,
  step: number,
): TracedRequest | undefined {
  const state = transitions[step]!.to;
  if (isFinal(state)) return requests.findLast((request) => request.step < step);
  if (!renders(state)) return requests.find((request) => request.step === step);
  const next = requests.find((request) => request.step > step);
  // A prompt that was rendered again before it was sent is not the one that this step built.
  return transitions.slice(step + 1, next?.step).some(({ to }) => renders(to)) ? undefined : next;
}

interface Row {
  section: Section;
  tokens: number;
  role: string;
  gist: string;
  body: Content;
  amount?: string;
  /** An image is shown without a click. */
  open?: boolean;
}

/**
 * A request as it was sent. Its counts are exact, and made only now that somebody looks.
 *
 * @param before The request that was sent last before it, in any turn.
 */
export async function requestView(
  turnId: string,
  request: TracedRequest,
  before?: TracedRequest,
): Promise<Html> {
  const { window, sections, model, tools, forced, tracer, step } = request;
  const bySection = new Map<Section, Row[]>();
  for (const section of sections) bySection.set(section, await createRows(section, request));
  const rows = [...bySection.values()].flat();

  const byKind = new Map<string, number>();
  for (const { section, tokens } of rows) {
    byKind.set(section.info.kind, (byKind.get(section.info.kind) ?? 0) + tokens);
  }
  const total = sumTokens(rows);
  const percent = (tokens: number): string => `${((100 * tokens) / window).toFixed(1)}%`;
  const shares = [...byKind];
  const offer = forced ? `${tools[0]!.name} required` : plural(tools.length, 'tool');

  return html`<p><b>${number(total)}</b> of ${facts(`${number(window)} tokens (${percent(total)})`, model, offer)}</p>
<div class="window">${shares.map(([kind, n]) => html`<i data-kind="${kind}" style="width:${percent(n)}"></i>`)}</div>
<ul class="legend">${shares.map(([kind, n]) => html`<li data-kind="${kind}">${kind} <span class="muted">${number(n)} · ${percent(n)}</span></li>`)}</ul>${[
    before && html`<p class="repeats">${describeRepeats(before, request)}</p>`,
    describeCuts(request).map(warning),
    tracer &&
      html`<details class="tracer"><summary>The participant's element in prompt-tsx's tracer</summary>
<iframe title="prompt-tsx tracer" loading="lazy" src="tracer/${turnId}/${step}/"></iframe></details>`,
    heading('Messages as sent'),
    request.repairs.map((name) =>
      note(`These were then repaired: requests to this model ${getRepair(name)?.description}.`),
    ),
    rows.map((row, index) => rowView(row, index >= rows.length - 3)),
  ]}`;
}

function describeRepeats(before: TracedRequest, request: TracedRequest): string {
  const sent = ({ sections, tools }: TracedRequest) => ({
    messages: sections.flatMap(({ messages }) => messages),
    tools,
  });
  const { same, of } = measureRepeatedPrefix(sent(before), sent(request));
  const which = before.turn === request.turn ? '' : ` of turn ${before.turn}`;
  const model = before.model === request.model ? '' : ', which went to another model';
  const percent = Math.floor((100 * same) / of);
  if (percent) return `Its first ${percent}% repeats the last request${which}${model}.`;
  const why =
    JSON.stringify(before.tools) === JSON.stringify(request.tools) ? '' : ' The tools differ.';
  return `It does not start like the last request${which}${model}.${why}`;
}

async function createRows(section: Section, request: TracedRequest): Promise<Row[]> {
  const { tools, count, showsThinking } = request;
  const { kind } = section.info;
  if (kind === 'tools' && tools.length) {
    const tokens = await countSections([toolsSection(tools)], count);
    const gist = tools.map(({ name }) => name).join(', ');
    return [{ section, tokens, role: kind, gist, body: prettyJson(JSON.stringify(tools)) }];
  }
  return Promise.all(
    section.messages.map(async (message) => {
      const texts = message.content.map((part) => getPartText(part, showsThinking));
      const images = message.content
        .flatMap((part): unknown =>
          part instanceof vscode.LanguageModelToolResultPart ? part.content : part,
        )
        .filter(isDataPart)
        .filter(({ mimeType }) => mimeType.startsWith('image/'))
        .map(({ mimeType, data }) => thumbnail({ mimeType, data: toBase64(data) }));
      return {
        section,
        tokens: await countSections([new Section(section.info, [message])], count),
        role: message.role === vscode.LanguageModelChatMessageRole.User ? 'user' : 'assistant',
        gist: texts.join(' '),
        body: [
          texts.filter((_, i) => !images.length || !isDataPart(message.content[i])).map(pre),
          images,
        ],
        amount: describeAmount(section, texts.join(' ')),
        open: images.length > 0,
      };
    }),
  );
}

function getPartText(part: unknown, showsThinking?: boolean): string {
  if (part instanceof vscode.LanguageModelTextPart) return part.value;
  if (part instanceof vscode.LanguageModelToolCallPart) {
    return `call ${part.callId}: ${part.name} ${JSON.stringify(part.input)}`;
  }
  if (part instanceof vscode.LanguageModelToolResultPart) {
    return `result ${part.callId}:\n${part.content.map((one) => getPartText(one)).join('\n')}`;
  }
  if (isDataPart(part)) return `(${describeData(part.data, part.mimeType)})`;
  return showsThinking && isObject(part)
    ? `(thinking) ${String(part.value)}`
    : '(thinking, not shown)';
}

function rowView({ section, tokens, role, gist, body, amount, open }: Row, isLate: boolean): Html {
  const { kind, label } = section.info;
  return html`<details class="message" data-kind="${kind}" ${(isLate || open) && 'open'}><summary title="${label}">
<b>${role}</b><span class="muted">${kind}</span><span class="gist">${preview(gist)}</span>
${!!amount && badge('cut', amount)}<span class="tokens">${number(tokens)}</span></summary>${body}</details>`;
}

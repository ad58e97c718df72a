import vscode = require('vscode');
import { isFinal } from '../../../machines/context';
import { isDataPart } from '../../model/hostParts';
import { Cost, exactTokens } from '../../prompt/Cost';
import { toolsSection, type Section, type SectionKind } from '../../prompt/Section';
import { isObject } from '../../text/json';
import type { TracedRequest } from '../TurnTrace';
import { html, number, plural, pre, prettyJson, preview, type Content, type Html } from './html';
import type { PageTurn } from './turn';

/** The request that a step built or sent, or for a final step the last one. */
export function requestFor(
  { record, requests }: PageTurn,
  step: number,
): TracedRequest | undefined {
  const state = record.transitions[step]!.to;
  if (isFinal(state)) return requests?.at(-1);
  if (state === 'request') return requests?.find((request) => request.step === step);
  const renders = state === 'render' || state === 'rerender';
  return renders ? requests?.find((request) => request.step > step) : undefined;
}

interface Row {
  section: Section;
  tokens: number;
  role: string;
  gist: string;
  body: Content;
}

/** A request as it was sent. Its counts are exact, and made only now that somebody looks. */
export async function requestView(turn: PageTurn, request: TracedRequest): Promise<Html> {
  const { window, sections, omissions, model, tools, forced } = request;
  const rows: Row[] = [];
  for (const section of sections) rows.push(...(await rowsOf(section, request)));

  const byKind = new Map<SectionKind, number>();
  for (const { section, tokens } of rows) {
    byKind.set(section.info.kind, (byKind.get(section.info.kind) ?? 0) + tokens);
  }
  const total = rows.reduce((sum, { tokens }) => sum + tokens, 0);
  const percent = (tokens: number): string => `${((100 * tokens) / window).toFixed(1)}%`;
  const shares = [...byKind];
  const offer = forced ? `${tools[0]!.name} required` : plural(tools.length, 'tool');

  return html`
    <p>
      <b>${number(total)}</b>
      of ${number(window)} tokens (${percent(total)}) · ${model} · ${offer}
    </p>
    <div class="window">
      ${shares.map(
        ([kind, tokens]) => html`<i data-kind="${kind}" style="width: ${percent(tokens)}"></i>`,
      )}
    </div>
    <ul class="legend">
      ${shares.map(
        ([kind, n]) => html`
          <li data-kind="${kind}">
            ${kind}
            <span class="muted">${number(n)} · ${percent(n)}</span>
          </li>
        `,
      )}
    </ul>
    ${[...omissions, ...cutsOf(sections)].map((text) => html`<p class="warning">${text}</p>`)}
    ${tracerView(turn, request)}
    <h3>Messages as sent</h3>
    ${rows.map((row, index) => rowView(row, index >= rows.length - 3))}
  `;
}

/** Sections that were cut for one reason are told in one line. */
function cutsOf(sections: readonly Section[]): string[] {
  const labels = new Map<string, string[]>();
  for (const { info } of sections) {
    if (info.cut) labels.set(info.cut, [...(labels.get(info.cut) ?? []), info.label]);
  }
  return [...labels].map(([reason, all]) => {
    const more = all.length > 3 ? ` and ${all.length - 3} more` : '';
    return `${all.slice(0, 3).join(', ')}${more}: ${reason}`;
  });
}

function tracerView(turn: PageTurn, { tracer, step }: TracedRequest): Content {
  if (!tracer) return undefined;
  return html`
    <details class="tracer">
      <summary>The participant's element in prompt-tsx's tracer</summary>
      <iframe title="prompt-tsx tracer" loading="lazy" src="tracer/${turn.id}/${step}/"></iframe>
    </details>
  `;
}

async function rowsOf(section: Section, { tools, count }: TracedRequest): Promise<Row[]> {
  if (section.info.kind === 'tools' && tools.length) {
    const tokens = await exactTokens([toolsSection(tools)], count);
    const gist = tools.map(({ name }) => name).join(', ');
    return [{ section, tokens, role: 'tools', gist, body: prettyJson(JSON.stringify(tools)) }];
  }
  return Promise.all(
    section.messages.map(async (message) => {
      const texts = message.content.map(textOfPart);
      return {
        section,
        tokens: await exactTokens([new Cost([message])], count),
        role: message.role === vscode.LanguageModelChatMessageRole.User ? 'user' : 'assistant',
        gist: texts.join(' '),
        body: texts.map(pre),
      };
    }),
  );
}

function textOfPart(part: unknown): string {
  if (part instanceof vscode.LanguageModelTextPart) return part.value;
  if (part instanceof vscode.LanguageModelToolCallPart) {
    return `call ${part.callId}: ${part.name} ${JSON.stringify(part.input)}`;
  }
  if (part instanceof vscode.LanguageModelToolResultPart) {
    return `result ${part.callId}:\n${part.content.map(textOfPart).join('\n')}`;
  }
  if (isDataPart(part)) return `(${part.mimeType})`;
  return `(thinking) ${isObject(part) ? String(part.value) : ''}`;
}

function rowView({ section, tokens, role, gist, body }: Row, open: boolean): Html {
  const { kind, label, cut } = section.info;
  return html`
    <details class="message" data-kind="${kind}" ${open && 'open'}>
      <summary title="${label}">
        <b>${role}</b>
        <span class="muted">${kind}${cut && ' (cut)'}</span>
        <span class="gist">${preview(gist)}</span>
        <span class="tokens">${number(tokens)}</span>
      </summary>
      ${body}
    </details>
  `;
}

import type { ITracer } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import { CALL_WEIGHT, callTokens, MESSAGE_TOKENS } from '../model/costs';
import type { ToldCall } from '../record/history';
import type { CountTokens } from '../text/fit';
import type { Candidates, Chosen } from './fit';
import { copyOf } from './messages';
import { Cost, tokensOf, toolsSection, type Section } from './Section';
import { Tally } from './Tally';
import { CLOSING } from './wording';

interface Fixed {
  tools: Section;
  persona?: Section;
  question?: Section;
  closing?: Section;
}

/** The prompt of one request, fitted to the window. */
export class Prompt {
  /** In the order that they are sent. */
  readonly sections: Section[];
  readonly window: number;
  readonly count: CountTokens;
  /** Has seen the render of the participant's element, if tracing is on. */
  readonly tracer?: ITracer;
  /** What is missing altogether, and why. A section that is only cut says so itself. */
  readonly omissions: string[];
  /** The entries of the history before `end` are not sent. No summary covers `turns` of them. */
  readonly leftOut: { end: number; turns: number };
  /** Some result or attachment is less than whole. */
  readonly isCut: boolean;

  constructor(
    all: Candidates,
    private readonly fixed: Fixed,
    private readonly chosen: Chosen,
  ) {
    const { guidance, history, element, attachments, rounds } = chosen;
    const { tools, persona = element?.section, question, closing } = fixed;
    const present = (...some: (Section | undefined)[]): Section[] => some.filter((one) => !!one);
    this.sections = present(tools, guidance).concat(
      history.sections,
      present(persona, ...attachments, question),
      rounds,
      present(closing),
    );
    this.window = all.window;
    this.count = all.count;
    this.tracer = element?.tracer;
    this.leftOut = { end: history.dropped, turns: Math.ceil(history.dropped / 2) };
    this.isCut = this.sections.some(({ info }) => info.cut && info.kind !== 'prompt');

    const missing: [number, string][] = [
      [history.dropped, 'of the oldest history entries'],
      [all.attachments.length - attachments.length, 'of the attachments'],
      [all.rounds.length - rounds.length, 'of the oldest rounds of this turn'],
      [Number(!!all.guidance && !guidance), 'message of guidance'],
    ];
    this.omissions = missing
      .filter(([amount]) => amount)
      .map(([amount, what]) => `${amount} ${what}: dropped, as the window has no room`);
  }

  /** New objects each time, as a provider or a wrapper may change them. */
  messages(): vscode.LanguageModelChatMessage[] {
    const messages: vscode.LanguageModelChatMessage[] = [];
    for (const section of this.sections) {
      for (const one of section.messages) messages.push(copyOf(one));
    }
    return messages;
  }

  /** About what the request costs, without asking the model. */
  get estimatedTokens(): number {
    return Math.min(this.window, tokensOf(this.sections));
  }

  references(): (vscode.Uri | vscode.Location)[] {
    const { attachments, element } = this.chosen;
    return [...attachments, element?.section].flatMap((section) => section?.info.references ?? []);
  }

  /**
   * The tokens that the results of a response to this prompt can share. It spares the latest
   * history and the earlier rounds while it can, and is at least half of what they could give up.
   *
   * @param nextTools The tools of the next request, if they are not those of this one.
   */
  async roomForResults(
    text: string,
    calls: readonly Pick<ToldCall, 'id' | 'name' | 'input'>[],
    nextTools?: readonly vscode.LanguageModelChatTool[],
  ): Promise<number> {
    const { persona, question } = this.fixed;
    const tools = nextTools ? toolsSection(nextTools) : this.fixed.tools;
    const { guidance, element, attachments, rounds, history } = this.chosen;
    const response = new Cost();
    response.tokens = (2 + calls.length) * MESSAGE_TOKENS;
    response.addText(text);
    response.addText(CLOSING.atLimit);
    for (const { id, name, input } of calls) {
      response.tokens += callTokens(id);
      for (const part of [name, input]) response.addText(part, CALL_WEIGHT);
    }

    const stays = [tools, persona, question, guidance, response].filter((c) => c !== undefined);
    const tally = new Tally(this.count, stays);
    await tally.fits(this.window / 8);
    const room = this.window - tally.tokens - ((await element?.least()) ?? 0);
    const spared = tokensOf(attachments) + tokensOf(rounds) + tokensOf(history.latest);
    return Math.floor(Math.max(0, room - spared, room / 2));
  }
}

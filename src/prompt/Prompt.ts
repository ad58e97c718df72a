import type { ITracer } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import { CALL_WEIGHT, callTokens, MESSAGE_TOKENS } from '../providers/costs';
import type { ToldCall } from '../record/history';
import type { CountTokens } from '../text/fit';
import { alternate } from './alternate';
import { copyOf } from './copy';
import { Cost, exactAbove, tokensOf } from './Cost';
import { pinnedSections, turnSections, type Candidates, type Chosen } from './fit';
import { present, toolsSection, type Section } from './Section';
import { EVEN_SPLIT, HISTORY_RESERVE, SLIGHT } from './shares';
import { CLOSING } from './wording';

export interface Fixed {
  tools: Section;
  persona?: Section;
  toolSets?: Section;
  question: Section;
  closing?: Section;
}

/** Something that a request lacks altogether. A section that is only cut says so itself. */
export interface Missing {
  what: 'turn' | 'attachment' | 'round' | 'guidance';
  amount: number;
  why: string;
  /** About what it would have cost. For turns this reads them all, so ask only if somebody looks. */
  tokens?(): number;
}

const NO_ROOM = 'the window has no room';

/** The prompt of one request, fitted to the window. */
export class Prompt {
  /** In the order that they are sent. */
  readonly sections: Section[];
  readonly window: number;
  readonly count: CountTokens;
  /** Has seen the render of the participant's element, if tracing is on. */
  readonly tracer?: ITracer;
  /** The entries of the history before `end` are not sent. No summary covers `turns` of them. */
  readonly leftOut: { end: number; turns: number };

  constructor(
    private readonly all: Candidates,
    private readonly fixed: Fixed,
    private readonly chosen: Chosen,
  ) {
    const { history, element, thisTurn } = chosen;
    const { tools, persona = element?.section, toolSets, question, closing } = fixed;
    const { attachments, dropped, rounds } = thisTurn;
    this.sections = [tools].concat(
      pinnedSections(chosen),
      history.sections,
      present(persona),
      attachments,
      present(toolSets, question, dropped?.note),
      rounds,
      present(closing),
    );
    this.window = all.renderer.window;
    this.count = all.renderer.count;
    this.tracer = element?.tracer;

    const { floor, start } = history;
    this.leftOut = { end: start, turns: all.history.turnsBetween(floor, start) };
  }

  get missing(): Missing[] {
    const { all, chosen } = this;
    const { floor, start } = chosen.history;
    const turns = (from: number, to: number, why: string): Missing => ({
      what: 'turn',
      amount: all.history.turnsBetween(from, to),
      why,
      tokens: () => all.history.tokensBetween(from, to),
    });
    const offered = all.attachments.length + all.instructions.length;
    const sent = [...chosen.thisTurn.attachments, ...chosen.instructions];
    const gone = all.rounds
      .slice(0, chosen.thisTurn.dropped?.rounds ?? 0)
      .map(({ whole }) => whole);
    const missing: Missing[] = [
      turns(0, floor, 'a summary stands for them'),
      turns(floor, start, 'the window filled up, and room was cleared for several requests'),
      {
        what: 'attachment',
        amount: offered - sent.filter(({ info }) => !info.isNote).length,
        why: NO_ROOM,
      },
      { what: 'round', amount: gone.length, why: NO_ROOM, tokens: () => tokensOf(gone) },
      { what: 'guidance', amount: Number(!!all.guidance && !chosen.guidance), why: NO_ROOM },
    ];
    return missing.filter(({ amount }) => amount);
  }

  /** Some result or attachment is less than whole, and `TurnPrompt.wholeText` has the rest. */
  get isCut(): boolean {
    return this.sections.some(({ info }) => info.hasMore);
  }

  /** About what the request costs, without asking the model. */
  get estimatedTokens(): number {
    const { history, element, thisTurn } = this.chosen;
    const others = [
      ...this.all.fixed,
      ...pinnedSections(this.chosen),
      ...present(element?.section),
    ];
    let tokens = 0;
    for (const { estimate } of history.costs.concat(others, turnSections(thisTurn))) {
      tokens += estimate;
    }
    return Math.round(tokens);
  }

  /** New objects each time, as a provider or a wrapper may change them. */
  messages(): vscode.LanguageModelChatMessage[] {
    const messages = copyOf(this.sections);
    return this.all.renderer.traits.dialect.alternates ? alternate(messages) : messages;
  }

  references(): (vscode.Uri | vscode.Location)[] {
    const { instructions, thisTurn, element } = this.chosen;
    return [...instructions, ...thisTurn.attachments, element?.section].flatMap(
      (section) => section?.info.references ?? [],
    );
  }

  /**
   * The tokens that the results of a response to this prompt can share. It spares the history's
   * reserve and the earlier rounds while it can, and is at least half of what they could give up.
   *
   * @param nextTools The tools of the next request, if they are not those of this one.
   */
  async roomForResults(
    text: string,
    calls: readonly Pick<ToldCall, 'id' | 'name' | 'input'>[],
    nextTools?: readonly vscode.LanguageModelChatTool[],
  ): Promise<number> {
    const { window, count, chosen } = this;
    const { persona, toolSets, question } = this.fixed;
    const tools = nextTools ? toolsSection(nextTools) : this.fixed.tools;
    const response = new Cost();
    response.tokens = (2 + calls.length) * MESSAGE_TOKENS;
    response.addText(text);
    response.addText(CLOSING.atLimit);
    for (const { id, name, input } of calls) {
      response.tokens += callTokens(id);
      for (const part of [name, input]) response.addText(part, CALL_WEIGHT);
    }

    const stays = present<Cost>(
      tools,
      persona,
      toolSets,
      question,
      response,
      ...pinnedSections(chosen),
    );
    const taken = await exactAbove(stays, window * SLIGHT, count);
    const room = window - taken - ((await chosen.element?.least()) ?? 0);
    const reserve = Math.min(tokensOf(chosen.history.costs), window * HISTORY_RESERVE);
    const spared =
      tokensOf(turnSections(chosen.thisTurn)) + Math.max(reserve, chosen.history.latest);
    return Math.floor(Math.max(0, room - spared, room * EVEN_SPLIT));
  }
}

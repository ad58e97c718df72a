import type { ITracer } from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import { MESSAGE_TOKENS } from '../providers/costs';
import type { ToldCall } from '../record/history';
import type { CountTokens } from '../text/fit';
import { Cost, exactAbove, exactTokens } from './Cost';
import { copyMessages } from './messages';
import type { RenderedElement } from './participant';
import { SHARES } from './planner/shares';
import { toolsSection, type Section } from './Section';
import type { SectionRenderer } from './SectionRenderer';
import { CLOSING } from './wording';

/** Something that a request lacks altogether. A section that is only cut says so itself. */
export interface Missing {
  what: 'turn' | 'attachment' | 'round' | 'guidance';
  amount: number;
  why: string;
  /** About what it would have cost. For turns this reads them all, so ask only if somebody looks. */
  tokens?(): number;
}

export interface PromptParts {
  /** In the order that they are sent, the tool definitions first. */
  sections: Section[];
  /** Those that no later request of the turn gives up, but for the tool definitions. */
  staying: Section[];
  /** The tokens of this turn's attachments and rounds, of the history, and of its newest turn. */
  tokens: { thisTurn: number; history: number; newestTurn: number };
  element?: RenderedElement;
  /** The tokens that repairs will add to the request. */
  overhead: number;
  /** The entries of the history before `end` are not sent. No summary covers `turns` of them. */
  leftOut: { end: number; turns: number };
  missing(): Missing[];
}

/** The prompt of one request, fitted to the window. */
export class Prompt {
  readonly sections: Section[];
  readonly leftOut: PromptParts['leftOut'];
  readonly window: number;
  readonly count: CountTokens;
  /** Has seen the render of the participant's element, if tracing is on. */
  readonly tracer?: ITracer;

  constructor(
    private readonly parts: PromptParts,
    private readonly renderer: SectionRenderer,
  ) {
    ({ sections: this.sections, leftOut: this.leftOut } = parts);
    ({ window: this.window, count: this.count } = renderer);
    this.tracer = parts.element?.tracer;
  }

  get missing(): Missing[] {
    return this.parts.missing().filter(({ amount }) => amount);
  }

  /** About what the request costs, without asking the model. */
  get estimatedTokens(): number {
    return Math.round(this.sections.reduce((sum, { estimate }) => sum + estimate, 0));
  }

  countTokens(): Promise<number> {
    return exactTokens(this.sections, this.count);
  }

  /** New objects each time, as a repair, a provider or a wrapper may change them. */
  messages(): vscode.LanguageModelChatMessage[] {
    return copyMessages(this.sections);
  }

  references(): (vscode.Uri | vscode.Location)[] {
    const references = [];
    for (const { info } of this.sections) if (info.references) references.push(...info.references);
    return references;
  }

  /**
   * The tokens that the results of a response to this prompt can share. It spares the history's share
   * and the earlier rounds while it can, and is at least half of what they could give up.
   *
   * @param nextTools The tools of the next request, if they are not those of this one.
   */
  async roomForResults(
    text: string,
    calls: readonly Pick<ToldCall, 'id' | 'name' | 'input'>[],
    nextTools?: readonly vscode.LanguageModelChatTool[],
  ): Promise<number> {
    const { window, count } = this;
    const { staying, tokens, element, overhead } = this.parts;
    const response = new Cost();
    const perCall = MESSAGE_TOKENS + this.renderer.traits.extraCallTokens;
    response.fixed = overhead + 2 * MESSAGE_TOKENS + calls.length * perCall;
    response.addText(text);
    response.addText(CLOSING.atLimit);
    for (const { id, name, input } of calls) response.addCall(id, name, input);

    const tools = nextTools ? toolsSection(nextTools) : this.sections[0]!;
    const taken = await exactAbove(
      [tools, response, ...staying],
      window * SHARES.negligible,
      count,
    );
    const room = window - taken - (element ? await element.least() : 0);
    const history = Math.max(Math.min(tokens.history, window * SHARES.history), tokens.newestTurn);
    return Math.floor(Math.max(0, room - tokens.thisTurn - history, room * SHARES.contested));
  }
}

import type * as vscode from 'vscode';
import { listContent, type Exchange } from '../../hosts/exchange';
import { getTurnRecord } from '../../record/read';
import { getPausedRequest } from '../../turn/pause/answer';
import type { CallCard } from '../../turn/TurnHost';
import type { Question } from '../participant';
import { ShownTurn } from './ShownTurn';

export const toQuestion = ({ prompt, command, references }: vscode.ChatRequestTurn): Question => ({
  prompt,
  command,
  attachments: references,
});

/** A vote, the follow-ups or shrunk results make a new exchange of one that was drawn. */
const looksSame = (a: Exchange, b: Exchange | undefined): boolean =>
  a.id === b?.id && a.status === b.status && a.response.response === b.response.response;

/** The exchanges of a chat, as turns. */
export class Transcript {
  readonly turns: ShownTurn[] = [];
  /** The turn whose own question the last turn answers. Its calls go on in the last turn. */
  private answered: ShownTurn | undefined;

  /** @param onChange Gets an earlier turn that a later one has changed. */
  constructor(private readonly onChange: (turn: ShownTurn) => void = () => {}) {}

  get exchanges(): Exchange[] {
    return this.turns.flatMap((turn) => turn.exchanges);
  }

  /** Draws anew from the first turn that differs from these exchanges. */
  update(exchanges: readonly Exchange[]): { removed: ShownTurn[]; changed: ShownTurn[] } {
    let kept = 0;
    const differs = this.turns.findIndex((turn) => {
      const isSame = turn.exchanges.every((one, index) => looksSame(one, exchanges[kept + index]));
      if (isSame && turn.exchanges.length) kept += turn.exchanges.length;
      return !isSame || !turn.exchanges.length;
    });
    const removed = differs < 0 ? [] : this.turns.splice(differs);
    return { removed, changed: [...new Set(exchanges.slice(kept).map((one) => this.add(one)))] };
  }

  /** Whether this question would answer the pause with which the chat ends. */
  answersPause({ prompt, command }: Question): boolean {
    if (!this.turns.at(-1)?.data.pause) return false;
    const history = this.exchanges.flatMap(({ request, response }) => [request, response]);
    return !!getPausedRequest({ prompt, command } as vscode.ChatRequest, { history });
  }

  /** The turn in which the next exchange is drawn: the last one again, or else `next`. */
  begin(next: () => ShownTurn, how: { goesOn?: unknown; answers: boolean }): ShownTurn {
    const last = this.turns.at(-1);
    if (last && (how.goesOn || (how.answers && last.awaitsApproval))) {
      last.reopen();
      return last;
    }
    this.answered = how.answers ? last : undefined;
    last?.answer.removeChoices();
    if (last?.data.pause) this.onChange(last);
    this.turns.push(next());
    return this.turns.at(-1)!;
  }

  addCall(call: CallCard): void {
    if (this.answered?.answer.removeCall(call.id)) this.onChange(this.answered);
    this.turns.at(-1)!.answer.addCall(call);
  }

  finish(exchange: Exchange): void {
    this.turns.at(-1)!.finish(exchange);
    const before = this.turns.at(-2);
    if (!before?.data.pause || exchange.status === 'running') return;
    const dropped = getTurnRecord(exchange.response.result)?.dropped;
    if (before.stopWaiting(dropped)) this.onChange(before);
  }

  private add(exchange: Exchange): ShownTurn {
    const { request, response, references, goesOn } = exchange;
    const question = toQuestion(request);
    const record = getTurnRecord(response.result);
    const answers = record ? !!record.resumed : this.answersPause(question);
    const turn = this.begin(() => new ShownTurn(question), { goesOn, answers });
    for (const reference of references) turn.answer.addReference(reference);
    for (const content of listContent(exchange)) {
      if ('status' in content) this.addCall(content);
      else turn.answer.addPart(content);
    }
    this.finish(exchange);
    return turn;
  }
}

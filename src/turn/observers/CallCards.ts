import type * as vscode from 'vscode';
import { omitUndefined, type RecordedCall } from '../../record/format';
import type { ShownCall } from '../../tools/showCall';
import { getCall, type TurnState } from '../state/TurnState';
import type { Observer } from '../state/TurnStore';
import type { CallCard, TurnHost } from '../TurnHost';
import { watchResults, type EndedCall } from './watchResults';

export type CardSink = Pick<TurnHost, 'onCall' | 'confirm'>;

/** Tells a host of each call as it waits, runs and ends. */
export class CallCards {
  private readonly cards = new Map<string, CallCard>();
  /** By call, how many turns it has started. */
  private readonly children = new Map<string, number>();
  /** By the name of a sub-agent's tool. Its record has no titles. */
  private readonly innerTitles = new Map<string, string | undefined>();

  /** @param isRedacted States rewrite this turn's results, so a sub-agent's texts wait for them. */
  constructor(
    private readonly sink: CardSink,
    private readonly isRedacted: boolean,
    private readonly getTitle: (tool: string) => string | undefined,
  ) {}

  get canConfirm(): boolean {
    return !!this.sink.confirm;
  }

  watch(start: TurnState): Observer {
    const asked = new Map<string | undefined, ShownCall>();
    const results = watchResults(start, (call) => {
      if (call.status !== 'waiting') return this.showResult(call);
      const { description } = asked.get(call.id) ?? {};
      this.update(call, {
        status: 'waiting',
        description,
        isAsked: asked.has(call.id) || undefined,
      });
    });
    return (event, state, before) => {
      if (event.type === 'decided' && state.paused) {
        for (const call of event.decision.about ?? []) asked.set(call.id, call);
      }
      results(event, state, before);
      if (event.type === 'callStarted' || event.type === 'progress') {
        const progress = event.type === 'progress' ? event.text : event.progress;
        const description = event.type === 'progress' ? undefined : event.description;
        this.update(getCall(state.open!, event.call), { status: 'running', progress, description });
      } else if (event.type === 'callEnded' || event.type === 'decided') {
        // The result itself may have to wait for redaction.
        for (const { end, ...call } of state.open?.calls ?? []) {
          if (!end || (this.cards.get(call.id)?.status ?? end.status) === end.status) continue;
          this.update(call, { status: end.status, duration: call.duration });
        }
      }
    };
  }

  /** Shows a call with buttons, until one is pressed. */
  async confirm(shown: ShownCall, choices: readonly string[], token: vscode.CancellationToken) {
    const call = { ...shown, id: shown.id!, input: JSON.stringify(shown.input) };
    const card = this.update(call, { status: 'waiting', description: shown.description });
    const choice = await this.sink.confirm!({ ...card, isAsked: true }, [...choices], token);
    return choices.find((one) => one === choice);
  }

  /** Where the cards of a turn go that this call has started. */
  createChildSink(callId: string): CardSink {
    const count = this.children.get(callId) ?? 0;
    this.children.set(callId, count + 1);
    const { onCall, confirm } = prefixIds(this.sink, `${callId}/${count || ''}`, callId);
    const hide = ({ id, parentId, name, title, status, duration }: CallCard): CallCard => {
      this.innerTitles.set(name, title);
      return omitUndefined({ id, parentId, name, title, status, duration, input: '' });
    };
    return { confirm, onCall: (card) => onCall!(this.isRedacted ? hide(card) : card) };
  }

  private showResult(call: EndedCall): void {
    const { status, result, images, duration } = call;
    this.update(call, { status, result, images, duration });
    if (this.isRedacted) this.showNested(call.id, call);
  }

  private showNested(parentId: string, { record }: Pick<RecordedCall, 'record'>): void {
    for (const call of record?.rounds.flatMap(({ calls }) => calls) ?? []) {
      const { name, input, status, result, duration } = call;
      const id = `${parentId}/${call.id}`;
      const card = { id, parentId, name, title: this.innerTitles.get(name), status, duration };
      // A record that was stripped of its texts has no results, and `{}` for every input.
      this.sink.onCall?.(
        omitUndefined(result ? { ...card, input, result } : { ...card, input: '' }),
      );
      this.showNested(id, call);
    }
  }

  private update(
    {
      id,
      name,
      input,
      earlierRuns,
    }: Pick<ShownCall, 'name' | 'earlierRuns'> & Record<'id' | 'input', string>,
    change: Pick<CallCard, 'status'> & Partial<CallCard>,
  ): CallCard {
    const description = this.cards.get(id)?.description ?? change.description;
    const known = { id, name, input, title: this.getTitle(name) };
    const card = omitUndefined({
      ...known,
      earlierRuns: earlierRuns && [...earlierRuns],
      ...change,
      description: change.status === 'waiting' ? change.description : description,
    });
    this.cards.set(id, card);
    this.sink.onCall?.(card);
    return card;
  }
}

/** By host, how many turns its handler has started. */
const turnCounts = new WeakMap<TurnHost, number>();

/** The sink of a turn that has a host of its own, a parent that shows its calls, or both. */
export function combineSinks(host?: TurnHost, outer?: CardSink): CardSink | undefined {
  if (!host?.onCall) return outer;
  const count = turnCounts.get(host) ?? 0;
  turnCounts.set(host, count + 1);
  const own = prefixIds(host, count ? `${count}:` : '');
  const onCall = (card: CallCard): void => [own, outer].forEach((sink) => sink?.onCall?.(card));
  return { onCall, confirm: own.confirm ?? outer?.confirm };
}

/** Ids are unique only in their own turn. */
function prefixIds(sink: CardSink, prefix: string, parentId?: string): CardSink {
  const rename = (card: CallCard): CallCard =>
    omitUndefined({
      ...card,
      id: prefix + card.id,
      parentId: card.parentId ? prefix + card.parentId : parentId,
    });
  return {
    onCall: (card) => sink.onCall?.(rename(card)),
    confirm: sink.confirm && ((card, ...rest) => sink.confirm!(rename(card), ...rest)),
  };
}

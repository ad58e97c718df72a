import type * as vscode from 'vscode';
import type {
  Card,
  CardDetails,
  ChatSummary,
  CompletionGroup,
  FromPage,
  InputData,
  Item,
  Setup,
  ToPage,
  TurnData,
} from '../view/protocol';
import { CancellationTokenSource, Disposable } from './vscode/events';

/** The buttons on a turn's cards. */
export function listChoices({ blocks }: TurnData): Item[] {
  const visit = ({ choices = [], children = [] }: Card): Item[] => [
    ...children.flatMap(visit),
    ...choices,
  ];
  return blocks.flatMap((block) => (block.kind === 'card' ? visit(block.card) : []));
}

/** What a chat view's page holds, with no browser. Every card in it is unfolded. */
export class ViewPage {
  setup!: Setup;
  title: string | undefined;
  turns: TurnData[] = [];
  input: InputData = { attachments: [] };
  draft = '';
  completions: CompletionGroup[] = [];
  chats: ChatSummary[] = [];
  /** All that the extension has sent, as JSON. */
  readonly received: string[] = [];

  private readonly details = new Map<string, CardDetails>();
  /** The status that each card had when its details were asked for. */
  private readonly unfolded = new Map<string, Card['status']>();
  /** What the page has sent by itself. */
  private readonly replies: Promise<unknown>[] = [];
  /** The work of earlier messages that waits for an approval. */
  private readonly held: unknown[] = [];
  private readonly onAsking: (() => void)[] = [];
  private listener: (message: FromPage) => unknown = () => {};

  static async open(provider: vscode.WebviewViewProvider): Promise<ViewPage> {
    const page = new ViewPage();
    const webview = {
      onDidReceiveMessage: (listener: () => unknown) => {
        page.listener = listener;
        return new Disposable();
      },
      postMessage: async (message: ToPage) => page.receive(JSON.stringify(message)),
    };
    const never = () => new Disposable();
    const view = { webview, visible: true, onDidDispose: never, onDidChangeVisibility: never };
    const { token } = new CancellationTokenSource();
    await provider.resolveWebviewView(view as never, { state: undefined }, token);
    await page.post({ type: 'ready' });
    if (!page.setup) throw new Error('That view was not registered by registerChatView.');
    return page;
  }

  /** Whether a turn that is still running waits for a click on a card. */
  get isAsking(): boolean {
    const turn = this.turns.at(-1);
    return turn?.status === 'running' && listChoices(turn).length > 0;
  }

  /** The view's listener returns a promise of its work, which a real page cannot wait for. */
  async post(message: FromPage): Promise<void> {
    const work = this.listener(message);
    const asking = new Promise<true>((resolve) => this.onAsking.push(() => resolve(true)));
    // A question that is sent now waits in the queue, behind that approval.
    const isQueued = this.isAsking && message.type === 'send';
    const turnOver = isQueued ? new Promise((resolve) => setImmediate(resolve, true)) : asking;
    if ((await Promise.race([Promise.resolve(work).then(() => false), turnOver])) === true) {
      this.held.push(work);
    } else if (this.held.length) {
      await new Promise(setImmediate);
      if (!this.isAsking) await Promise.race([Promise.all(this.held), asking]);
    }
    await Promise.all(this.replies.splice(0));
  }

  type(text: string): Promise<void> {
    this.draft = text;
    return this.post({ type: 'typed', text });
  }

  findDetails(turn: TurnData, card: Card): CardDetails | undefined {
    return card.details ?? this.details.get(`${turn.id} ${card.id}`);
  }

  private receive(json: string): void {
    this.received.push(json);
    const message = JSON.parse(json) as ToPage;
    switch (message.type) {
      case 'setup':
        return void (this.setup = message.setup);
      case 'chat':
        [this.title, this.turns] = [message.title, message.turns];
        return message.turns.forEach((turn) => this.unfold(turn));
      case 'title':
        return void (this.title = message.title);
      case 'remove':
        return void (this.turns = this.turns.filter(({ id }) => id !== message.id));
      case 'turn': {
        const index = this.turns.findIndex(({ id }) => id === message.turn.id);
        this.turns[index < 0 ? this.turns.length : index] = message.turn;
        if (this.isAsking) for (const resolve of this.onAsking.splice(0)) resolve();
        return this.unfold(message.turn);
      }
      case 'text': {
        const block = this.turns.at(-1)?.blocks.at(-1);
        return void (block && 'text' in block && (block.text += message.text));
      }
      case 'input':
        return void (this.input = message.input);
      case 'draft':
        if (/^\s*(\/\S+ )?$/.test(this.draft)) this.draft = message.text;
        else if (!message.onlyIfEmpty) this.draft = `${message.text}\n${this.draft}`;
        return this.postSoon({ type: 'typed', text: this.draft });
      case 'details':
        return void this.details.set(`${message.turn} ${message.card}`, message.details);
      case 'completions':
        return void (this.completions = message.groups);
      case 'chats':
        return void (this.chats = message.chats);
    }
  }

  private postSoon(message: FromPage): void {
    this.replies.push(Promise.resolve().then(() => this.listener(message)));
  }

  private unfold({ id: turn, blocks }: TurnData): void {
    const visit = ({ id: card, status, children }: Card): void => {
      children?.forEach(visit);
      if (this.unfolded.get(`${turn} ${card}`) === status) return;
      this.unfolded.set(`${turn} ${card}`, status);
      this.postSoon({ type: 'unfold', turn, card });
    };
    for (const block of blocks) if (block.kind === 'card') visit(block.card);
  }
}

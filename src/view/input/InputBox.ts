import vscode = require('vscode');
import type { FaultAction } from '../fixes';
import type { FaultKind } from '../../providers/faults';
import { abbreviate } from '../../util/cut';
import { Actions, type Action } from '../actions';
import type { PageChannel } from '../PageChannel';
import { formatQuestion, type Question } from '../participant';
import type { Item, Notice } from '../protocol';
import type { Draft } from './Draft';
import { describeFix, type ModelChoice, type ModelPicker } from './ModelPicker';
import { Queue } from './Queue';

const MAX_NOTICE = 500;

/** All that the page shows below the chat: the draft, the queue, the model and a notice. */
export class InputBox {
  /** Those that belong to no turn. */
  readonly actions = new Actions();
  readonly queue: Queue = new Queue(() => {
    this.draft.setQueued(this.queue.questions);
    this.show();
  });
  private choice: ModelChoice | undefined;
  private timesChosen = 0;
  private modelNotice: Notice | undefined;
  /** What came of the user's last click. */
  private notice: Notice | undefined;

  constructor(
    readonly draft: Draft,
    private readonly models: ModelPicker,
    private readonly page: PageChannel,
  ) {}

  /** The model that answered last, or would now. */
  get model(): vscode.LanguageModelChat | undefined {
    return this.choice?.model || undefined;
  }

  show(): void {
    const { choice, model } = this;
    this.page.showInput({
      ...this.draft.describe(),
      model: choice && (model?.name ?? vscode.l10n.t('No model')),
      hidesModel: choice?.model === false || undefined,
      notice: this.notice ?? this.modelNotice,
      queue: this.queue.describe(),
    });
  }

  /** Not in a notification, which would make links of what a model has put into the message. */
  warn(text: string): void {
    this.notice = { text: abbreviate(text, MAX_NOTICE), severity: 'warning', actions: [] };
    this.show();
  }

  inform(text: string, label: string, action: Action): void {
    this.notice = { text, severity: 'info', actions: [this.offer(label, action)] };
    this.show();
  }

  clearNotice(): void {
    this.notice = undefined;
  }

  dismissNotice(): void {
    this[this.notice ? 'notice' : 'modelNotice'] = undefined;
  }

  /** Puts a question into the input box, before what the user has typed there. */
  giveBack(question: Question): void {
    const text = formatQuestion(question);
    this.draft.attach(question.attachments ?? []);
    if (text) this.page.send({ type: 'draft', text });
    this.show();
  }

  /** Takes one question out of the queue, or all, and back into the input box. */
  withdraw(key?: string): void {
    for (const question of this.queue.withdraw(key).reverse()) this.giveBack(question);
  }

  /** `undefined` if there is none. The notice then says why. */
  async chooseModel(): Promise<ModelChoice['model']> {
    const time = ++this.timesChosen;
    const choice = await this.models.choose();
    const { model, notice: text, fixes = [] } = choice;
    if (time !== this.timesChosen) return model;
    const actions = fixes.map((fix) => this.offer(describeFix(fix), { fix }));
    this.choice = choice;
    this.modelNotice = text ? { text, severity: 'warning', actions } : undefined;
    this.show();
    return model;
  }

  /** Resolves with whether the user picked a model, or entered a key. */
  async pickModel(): Promise<boolean> {
    const hasPicked = await this.models.pick(this.model);
    await this.chooseModel();
    return hasPicked;
  }

  async suggestFixes(kind: FaultKind): Promise<FaultAction[]> {
    return this.models.suggestFixes(kind, this.model ?? ((await this.chooseModel()) || undefined));
  }

  private offer(label: string, action: Action): Item {
    return { label, action: this.actions.offer(action) };
  }
}

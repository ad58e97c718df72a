import { toBase64 } from '../../util/bytes';
import {
  describeReference,
  listActiveResources,
  toImageReference,
  toReference,
  type Reference,
} from '../attachments';
import type { ChatViewOptions } from '../options';
import { formatQuestion, type Question } from '../participant';
import type { InputData } from '../protocol';
import type { SavedDraft } from './SavedDraft';

/** A larger image has an icon on its chip, since the input box is sent again on each change. */
const MAX_THUMBNAIL_BYTES = 300_000;
const ACTIVE = 'active';

/** The question that the user is writing, with its attachments. */
export class Draft {
  text = '';
  private readonly attached = new Map<string, Reference>();
  private readonly thumbnails = new WeakMap<Reference, string>();
  private lastKey = 0;
  /** The active file that the user has taken off. It stays off for as long as it is active. */
  private declined: string | undefined;
  /** They come back into the draft after a reload. */
  private queued: readonly Question[] = [];
  /** So do these, which have been sent but are in no chat yet. */
  private readonly starting = new Set<Question>();

  constructor(
    private readonly saved: SavedDraft,
    private readonly activeFile: ChatViewOptions['activeFile'] = 'suggest',
  ) {}

  async load(): Promise<void> {
    const { text, attachments } = await this.saved.load();
    this.text = text;
    for (const reference of attachments) this.put(reference);
  }

  describe(): Pick<InputData, 'attachments' | 'suggestion'> {
    const active = this.findActive();
    const isAttached = this.attachesActive(active);
    const all = [...this.attached, ...(isAttached ? [[ACTIVE, active!] as const] : [])];
    return {
      attachments: all.map(([action, reference]) => ({
        ...describeReference(reference),
        image: this.thumbnails.get(reference),
        action,
      })),
      suggestion: active && !isAttached ? describeReference(active) : undefined,
    };
  }

  setText(text: string): void {
    this.text = text;
    this.saved.saveText([...this.unasked.map(formatQuestion), text].filter(Boolean).join('\n'));
  }

  setQueued(questions: readonly Question[]): void {
    this.queued = questions;
    this.setText(this.text);
    this.saveAttachments();
  }

  setStarting(question: Question, isStarting: boolean): void {
    this.starting[isStarting ? 'add' : 'delete'](question);
    this.setText(this.text);
    if (question.attachments?.length) this.saveAttachments();
  }

  attach(references: readonly Reference[]): void {
    for (const reference of references) this.put(reference);
    if (references.length) this.saveAttachments();
  }

  attachActive(): void {
    const active = this.findActive();
    if (active) this.attach([active]);
  }

  /** Every pasted image is called `image.png`, so later ones get a number. */
  attachImage(name: string, mimeType: string, bytes: Uint8Array | undefined): void {
    const taken = [...this.attached.values()].map(({ id }) => id);
    let unique = name;
    for (let count = 2; taken.includes(unique); count++) unique = `${name} (${count})`;
    const reference = toImageReference(unique, mimeType, bytes);
    if (bytes!.length <= MAX_THUMBNAIL_BYTES) {
      this.thumbnails.set(reference, `data:${mimeType};base64,${toBase64(bytes!)}`);
    }
    this.attach([reference]);
  }

  detach(key: string): void {
    const id = key === ACTIVE ? this.findActive()?.id : this.attached.get(key)?.id;
    if (this.attached.delete(key)) this.saveAttachments();
    if (id === this.findActive()?.id) this.declined = id;
  }

  takeAttachments(): Reference[] {
    const active = this.findActive();
    const all = [...this.attached.values(), ...(this.attachesActive(active) ? [active!] : [])];
    if (this.attached.size) {
      this.attached.clear();
      this.saveAttachments();
    }
    return all;
  }

  private get unasked(): Question[] {
    return [...this.starting, ...this.queued];
  }

  private put(reference: Reference): void {
    // Two providers may have a mention of one name, and a file's id says all about it.
    const isSame = ({ id, value }: Reference): boolean =>
      id === reference.id && (typeof value !== 'string' || value === reference.value);
    const [key = `${++this.lastKey}`] = [...this.attached].find(([, one]) => isSame(one)) ?? [];
    this.attached.set(key, reference);
  }

  private saveAttachments(): void {
    const queued = this.unasked.flatMap(({ attachments = [] }) => attachments);
    this.saved.saveAttachments([...queued, ...this.attached.values()]);
  }

  /** The active editor's selection or file, unless it is attached already. */
  private findActive(): Reference | undefined {
    const [resource] = this.activeFile ? listActiveResources() : [];
    const active = resource && toReference(resource);
    return [...this.attached.values()].some(({ id }) => id === active?.id) ? undefined : active;
  }

  private attachesActive(active: Reference | undefined): boolean {
    return this.activeFile === 'attach' && !!active && active.id !== this.declined;
  }
}

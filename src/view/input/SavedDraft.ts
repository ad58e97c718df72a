import * as v from 'valibot';
import type { ChatList } from '../../hosts/storage/ChatList';
import { deserialize, serialize } from '../../hosts/storage/serialize';
import { isImage, toImageReference, type Reference } from '../attachments';

const TEXT = 'draft';
const ATTACHMENTS = 'draft-attachments';

/** An image is stored with its bytes in place of its function. */
const StoredImage = v.object({ mimeType: v.string(), bytes: v.instance(Uint8Array) });

async function toStored(reference: Reference): Promise<string[]> {
  const { value } = reference;
  try {
    const kept = isImage(value) ? { mimeType: value.mimeType, bytes: await value.data() } : value;
    return [serialize({ ...reference, value: kept })];
  } catch {
    // A mention's value may be anything. One that JSON can't hold lasts until the window closes.
    return [];
  }
}

function fromStored(reference: Reference): Reference {
  const { id, value } = reference;
  return v.is(StoredImage, value) ? toImageReference(id, value.mimeType, value.bytes) : reference;
}

/** What the user has not yet sent, kept for after a reload. A page's own state loses its last seconds. */
export class SavedDraft {
  /** The values that have changed since they were written. Only the latest of each is. */
  private readonly changed = new Map<string, () => string | Promise<string>>();
  private writing: Promise<void> | undefined;

  constructor(private readonly values: Pick<ChatList, 'getValue' | 'setValue'>) {}

  async load(): Promise<{ text: string; attachments: Reference[] }> {
    const [text = '', json = '[]'] = await Promise.all(
      [TEXT, ATTACHMENTS].map((name) => this.values.getValue(name)),
    );
    try {
      return { text, attachments: (deserialize(json) as Reference[]).map(fromStored) };
    } catch {
      return { text, attachments: [] };
    }
  }

  saveText(text: string): void {
    this.save(TEXT, () => text);
  }

  saveAttachments(references: readonly Reference[]): void {
    this.save(ATTACHMENTS, async () => {
      const stored = (await Promise.all(references.map(toStored))).flat();
      return stored.length ? `[${stored.join()}]` : '';
    });
  }

  /** Resolves when all has been written. */
  async flush(): Promise<void> {
    await this.writing;
  }

  private save(name: string, read: () => string | Promise<string>): void {
    this.changed.set(name, read);
    this.writing ??= this.write();
  }

  private async write(): Promise<void> {
    for (const [name, read] of this.changed) {
      this.changed.delete(name);
      await this.values.setValue(name, (await read()) || undefined);
    }
    this.writing = undefined;
  }
}

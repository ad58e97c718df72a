import type * as vscode from 'vscode';

const VALUE = 'chat-turn-machine:';
const CLAIM = 'chat-turn-machine!';

/** VS Code writes a `Memento` whole, and the last window to write wins. So it suits one window. */
export class MementoStore {
  constructor(private readonly memento: vscode.Memento) {}

  async get(key: string): Promise<string | undefined> {
    return this.read(VALUE + key);
  }

  /** The keys and values that start with the prefix, with no waiting. */
  peek(prefix: string): [key: string, value: string][] {
    return this.find(VALUE + prefix).map((key) => [key.slice(VALUE.length), this.read(key) ?? '']);
  }

  async set(key: string, value: string): Promise<void> {
    await this.memento.update(VALUE + key, value);
  }

  async delete(key: string): Promise<void> {
    const keys = key.endsWith('/')
      ? [...this.find(VALUE + key), ...this.find(CLAIM + key)]
      : [VALUE + key];
    await Promise.all(keys.map((found) => this.memento.update(found, undefined)));
  }

  async list(prefix: string): Promise<string[]> {
    return this.find(VALUE + prefix).map((key) => key.slice(VALUE.length));
  }

  async claim(key: string): Promise<boolean> {
    if (this.memento.get(CLAIM + key)) return false;
    await this.memento.update(CLAIM + key, true);
    return true;
  }

  private read(key: string): string | undefined {
    const value = this.memento.get<unknown>(key);
    return value === undefined ? undefined : String(value);
  }

  private find(prefix: string): string[] {
    return this.memento.keys().filter((key) => key.startsWith(prefix));
  }
}

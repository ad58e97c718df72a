import type * as vscode from 'vscode';
import type { Store } from './Store';

const VALUE = 'chat-turn-machine:';
const CLAIM = 'chat-turn-machine!';

/** VS Code writes a `Memento` whole, and the last window to write wins. So it suits one window. */
export class MementoStore implements Store {
  constructor(private readonly memento: vscode.Memento) {}

  async get(key: string): Promise<string | undefined> {
    const value = this.memento.get<unknown>(VALUE + key);
    return value === undefined || typeof value === 'string' ? value : JSON.stringify(value);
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

  private find(prefix: string): string[] {
    return this.memento.keys().filter((key) => key.startsWith(prefix));
  }
}

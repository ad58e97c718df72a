import vscode = require('vscode');
import type { ModelKey } from '../providers/selectModel';
import { throwIfCancelled, untilCancelled } from '../util/cancellation';
import { getErrorMessage } from '../util/errors';
import { hideKey } from './hideKey';

/** An input box that is open, and the number of callers that wait for it. */
interface Prompt {
  answer: Promise<string | undefined>;
  source: vscode.CancellationTokenSource;
  waiting: number;
}

/** VS Code shows one input box at a time, so all who need the same key share one. */
const openPrompts = new WeakMap<vscode.SecretStorage, Map<string, Prompt>>();

/** An API key in `SecretStorage`. It is read for each request, since another window can change it. */
export class StoredKey {
  private readonly entry: string;
  private readonly prompts: Map<string, Prompt>;

  constructor(
    private readonly secrets: vscode.SecretStorage,
    id: string,
    private readonly modelName: string,
  ) {
    this.entry = `chat-turn-machine.apiKey.${id}`;
    this.prompts = openPrompts.get(secrets) ?? new Map<string, Prompt>();
    openPrompts.set(secrets, this.prompts);
  }

  /** What the author and the view can do with the key, which is all but read it. */
  toModelKey(): ModelKey {
    const { secrets, entry, prompts } = this;
    return {
      isSet: async () => !!(await secrets.get(entry)),
      enter: async () => !!(await this.ask(false)),
      remove: async () => secrets.delete(entry),
      get isAsking() {
        return prompts.has(entry);
      },
      onDidChange: (listener, thisArgs, disposables) =>
        secrets.onDidChange(
          ({ key }) => key === entry && listener.call(thisArgs),
          undefined,
          disposables,
        ),
    };
  }

  /**
   * The stored key, or else the one that the user enters, if they do.
   *
   * @param refused A key that will not do. It stays stored until another is entered: the refusal
   * may be the provider's mistake, and the user may have no copy.
   */
  async get(token?: vscode.CancellationToken, refused?: string): Promise<string | undefined> {
    const stored = await this.secrets.get(this.entry);
    throwIfCancelled(token);
    return stored && stored !== refused ? stored : this.ask(!!stored, token);
  }

  private async ask(
    wasRefused: boolean,
    token?: vscode.CancellationToken,
  ): Promise<string | undefined> {
    let prompt = this.prompts.get(this.entry);
    if (!prompt) {
      const source = new vscode.CancellationTokenSource();
      prompt = { source, waiting: 0, answer: this.showPrompt(wasRefused, source.token) };
      this.prompts.set(this.entry, prompt);
    }
    prompt.waiting++;
    try {
      return await untilCancelled(prompt.answer, token);
    } finally {
      // Stop closes the box, unless another request still waits for it.
      if (--prompt.waiting === 0) {
        this.prompts.delete(this.entry);
        prompt.source.cancel();
        prompt.source.dispose();
      }
    }
  }

  private async showPrompt(
    wasRefused: boolean,
    token: vscode.CancellationToken,
  ): Promise<string | undefined> {
    // VS Code makes links of brackets in a prompt, and a name may come from a workspace's settings.
    const name = this.modelName.replace(/[[\]]/g, '');
    const prompt = wasRefused
      ? vscode.l10n.t('The API key for {0} was refused. Enter another.', name)
      : vscode.l10n.t(
          "Enter your API key for {0}. It is kept in the editor's secret storage.",
          name,
        );
    const typed = await vscode.window.showInputBox(
      { prompt, password: true, ignoreFocusOut: true, validateInput },
      token,
    );
    const key = typed?.trim();
    if (!key) return undefined;
    try {
      await this.secrets.store(this.entry, key);
    } catch (error) {
      const reason = hideKey(getErrorMessage(error), key);
      // eslint-disable-next-line preserve-caught-error -- It may quote the key.
      throw new Error(vscode.l10n.t('The API key could not be saved: {0}', reason));
    }
    return key;
  }
}

/** A key is sent in a header, which takes only ASCII. */
const validateInput = (text: string): string | undefined =>
  /^[!-~]*$/.test(text.trim())
    ? undefined
    : vscode.l10n.t('An API key has no spaces or special characters. Paste only the key.');

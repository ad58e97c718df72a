import * as v from 'valibot';
import vscode = require('vscode');
import { TimeoutError, withTimeout } from '../../util/cancellation';
import { abbreviate } from '../../util/cut';
import { getErrorMessage } from '../../util/errors';
import { check } from '../../util/rules';
import { describeActive, listActiveResources, toReference, type Reference } from '../attachments';
import type { MentionProvider } from '../options';
import type { Completion, CompletionGroup, ToPage } from '../protocol';
import { describeResource, type Resource } from '../resources';
import { listUsableTools } from '../tools';
import { searchFiles } from './files';

const TIMEOUT_MS = 5000;
const MAX_ITEMS = 50;
/** Completions stay valid for a while, as the user may pick one while the next are on their way. */
const MAX_REMEMBERED = 2000;

/** A tool has no reference: its `#name` in the question is all that it needs. */
type Found = Pick<Completion, 'label' | 'icon' | 'description'> & { reference?: Reference };

interface Source {
  title: string;
  find(query: string, token: vscode.CancellationToken): Found[] | Promise<Found[]>;
}

const matches = (text: string, query: string): boolean =>
  text.toLowerCase().includes(query.toLowerCase());

function fromResource(resource: Resource): Found {
  const { label, icon, tooltip } = describeResource(resource);
  const description = tooltip === label ? undefined : tooltip;
  return { label, icon, description, reference: toReference(resource) };
}

const fromProvider = (provider: MentionProvider): Source => ({
  title: provider.title,
  async find(query, token) {
    const mentions = (await provider.search(query, token)) ?? [];
    check('What "search" returns', mentions, [
      v.array(v.object({ name: v.string(), description: v.nullish(v.string()) })),
      'an array of { name, description?, value }',
    ]);
    return mentions.slice(0, MAX_ITEMS).map(({ name, description, value }) => ({
      label: name,
      icon: 'mention',
      description,
      reference: toReference({ name, description, value }),
    }));
  },
});

const listOwnSources = (): Source[] => [
  {
    title: vscode.l10n.t('Editor'),
    find: (query) =>
      listActiveResources()
        .map((resource) => ({ ...fromResource(resource), description: describeActive(resource) }))
        .filter(({ label, icon, description }) =>
          matches(`${label} ${icon} ${description}`, query),
        ),
  },
  {
    title: vscode.l10n.t('Files'),
    find: async (query, token) => (await searchFiles(query, token)).map(fromResource),
  },
  {
    title: vscode.l10n.t('Tools'),
    find: (query) =>
      listUsableTools()
        .filter(({ name }) => matches(name, query))
        .map(({ name, description }) => ({ label: name, icon: 'tools', description })),
  },
];

/** Finds what the text after a `#` can become. A slow or broken provider holds up no other. */
export class Completions {
  private readonly offered = new Map<string, Reference | undefined>();
  private lastKey = 0;
  private searching: vscode.CancellationTokenSource | undefined;

  constructor(
    private readonly providers: readonly MentionProvider[] = [],
    private readonly send: (message: ToPage) => void,
  ) {}

  async search(query: string): Promise<void> {
    this.searching?.cancel();
    const searching = (this.searching = new vscode.CancellationTokenSource());
    const sources = [...this.providers.map(fromProvider), ...listOwnSources()];
    const groups: (CompletionGroup | undefined)[] = sources.map(() => undefined);
    const searches = sources.map(async (source, index) => {
      groups[index] = await this.searchIn(source, query, searching.token);
      if (this.searching !== searching) return;
      this.send({
        type: 'completions',
        query,
        groups: groups.flatMap((group) => (group?.items.length || group?.problem ? group : [])),
        isDone: groups.every(Boolean),
      });
    });
    await Promise.all(searches);
    // Tells a provider that ran out of time.
    searching.cancel();
  }

  find(key: string): Reference | undefined {
    return this.offered.get(key);
  }

  private async searchIn(
    { title, find }: Source,
    query: string,
    token: vscode.CancellationToken,
  ): Promise<CompletionGroup> {
    try {
      const found = await withTimeout(() => find(query, token), { ms: TIMEOUT_MS, token });
      return { title, items: found.slice(0, MAX_ITEMS).map((one) => this.offer(one)) };
    } catch (error) {
      const problem =
        error instanceof TimeoutError
          ? vscode.l10n.t('The search took too long.')
          : abbreviate(getErrorMessage(error), 200);
      return { title, items: [], problem };
    }
  }

  private offer({ reference, label, icon, description }: Found): Completion {
    const action = `${++this.lastKey}`;
    this.offered.set(action, reference);
    this.offered.delete(`${this.lastKey - MAX_REMEMBERED}`);
    const insert = `#${label} `;
    return {
      label,
      icon,
      description: description && abbreviate(description, 200),
      insert,
      action,
    };
  }
}

// A tool call in words for a person.
import vscode = require('vscode');
import { describeEarlierRuns, formatCall } from '../../tools/showCall';
import type { CallCard } from '../../turn/TurnHost';
import { abbreviate, charBoundary } from '../../util/cut';
import { openInEditor } from '../../util/dialog';
import { parseJson, parseObject } from '../../util/json';
import { fenceFor } from '../../util/markdown';
import type { Actions } from '../actions';
import type { Card, CardDetails, Excerpt } from '../protocol';

/** A person can read all that they allow, up to this many characters without a click. */
const MAX_INPUT = 50_000;
const MAX_RESULT = 10_000;

export function describeStatus({ status, duration }: CallCard): [Card['status'], label: string] {
  switch (status) {
    case 'waiting':
      return ['waiting', vscode.l10n.t('Waiting')];
    case 'running':
      return ['running', vscode.l10n.t('Running')];
    case 'ok':
      return ['ok', vscode.l10n.t('Done')];
    case 'answered':
      return ['answered', vscode.l10n.t('Answered')];
    case 'error':
      return ['error', vscode.l10n.t('Failed')];
    case 'invalid':
      return ['error', vscode.l10n.t('Invalid input')];
    case 'unavailable':
      return ['error', vscode.l10n.t('No such tool')];
    case 'timeout':
      return ['error', vscode.l10n.t('Timed out')];
    case 'unknown':
      return ['unknown', vscode.l10n.t('May have run')];
    case 'cancelled':
      return duration === undefined
        ? ['skipped', vscode.l10n.t('Not run')]
        : ['unknown', vscode.l10n.t('Stopped, may have run')];
    case 'declined':
      return ['skipped', vscode.l10n.t('Declined')];
    case 'rejected':
    case 'skipped':
      return ['skipped', vscode.l10n.t('Not run')];
  }
}

/** All of a card that is sent while it is folded. */
export function describeCall(call: CallCard): Card {
  const { id, name, title, duration, result, earlierRuns = [] } = call;
  const [status, statusLabel] = describeStatus(call);
  const isUnrun = status === 'waiting' || status === 'skipped';
  const warning = isUnrun && earlierRuns.length ? describeEarlierRuns(earlierRuns) : undefined;
  return {
    id,
    title: abbreviate(title ?? name, 200),
    status,
    statusLabel: warning && status === 'skipped' ? vscode.l10n.t('Not run again') : statusLabel,
    duration,
    error: status === 'error' && result ? abbreviate(result, 300) : warning,
  };
}

export const formatInput = ({
  input,
  description,
}: CallCard): { language: string; text: string } =>
  input
    ? formatCall(parseObject(input), description)
    : { language: 'plaintext', text: vscode.l10n.t('Hidden, as it may hold redacted text.') };

export function toCodeBlock(text: string, language = ''): string {
  const fence = fenceFor(text);
  return `${fence}${/^[\w+#.-]+$/.test(language) ? language : ''}\n${text}\n${fence}`;
}

export function describeDetails(call: CallCard, actions: Actions): CardDetails {
  const { name, result, images = [] } = call;

  function toExcerpt(whole: string, language: string, limit: number): Excerpt {
    const text = whole.slice(0, charBoundary(whole, limit));
    const hidden = whole.length - text.length;
    const more = hidden
      ? {
          label: vscode.l10n.t('Open All ({0} more characters)', hidden.toLocaleString()),
          icon: 'go-to-file',
          action: actions.offer({
            call: () => openInEditor(name, whole, language, { preserveFocus: false }),
          }),
        }
      : undefined;
    if (language === 'json') return { text, format: 'json', more };
    if (language === 'plaintext') return { text, format: 'text', more };
    return { text: toCodeBlock(text, language), format: 'markdown', more };
  }

  const input = formatInput(call);
  const output = images.length
    ? `${result}\n${vscode.l10n.t('Images: {0}', images.length)}`.trim()
    : result;
  const isJson = output && output.length <= MAX_RESULT && typeof parseJson(output) === 'object';
  return {
    name,
    input: toExcerpt(input.text, input.language, MAX_INPUT),
    result: output ? toExcerpt(output, isJson ? 'json' : 'plaintext', MAX_RESULT) : undefined,
  };
}

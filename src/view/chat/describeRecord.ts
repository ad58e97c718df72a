// What a turn's record says of its tokens and its attachments, in words for a person.
import vscode = require('vscode');
import type { RecordedAttachment, Usage } from '../../record/format';
import type { Chip, Item } from '../protocol';

/** The sum for the pieces of a turn. */
export function describeUsage(pieces: readonly Usage[]): Item | undefined {
  if (!pieces.length) return undefined;
  const sum = (...keys: ('input' | 'output' | 'cached')[]): string =>
    pieces
      .flatMap((usage) => keys.map((key) => usage[key] ?? 0))
      .reduce((a, b) => a + b)
      .toLocaleString();
  const isEstimated = pieces.some(({ estimated }) => estimated);
  return {
    label: isEstimated
      ? vscode.l10n.t('About {0} tokens', sum('input', 'output'))
      : vscode.l10n.t('{0} tokens', sum('input', 'output')),
    tooltip: vscode.l10n.t(
      'Input: {0}, of which cached: {1}. Output: {2}.',
      sum('input'),
      sum('cached'),
      sum('output'),
    ),
  };
}

/** What a chip adds if the model didn't get the whole attachment. */
export function describeSent({
  sent,
  reason = '',
  amount,
}: RecordedAttachment): Pick<Chip, 'warning' | 'tooltip'> | undefined {
  if (sent === 'whole') return undefined;
  if (sent !== 'cut') {
    const tooltip = vscode.l10n.t('The model did not get this: {0}.', reason);
    return { warning: vscode.l10n.t('Not sent'), tooltip };
  }
  const warning = vscode.l10n.t('Cut');
  if (!amount) return { warning, tooltip: vscode.l10n.t('The model got only a part of this.') };
  const [part, whole] = [amount.sent.toLocaleString(), amount.of.toLocaleString()];
  const tooltip =
    amount.unit === 'line'
      ? vscode.l10n.t('The model got {0} of {1} lines.', part, whole)
      : vscode.l10n.t('The model got {0} of {1} characters.', part, whole);
  return { warning, tooltip };
}

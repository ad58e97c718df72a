// A chat as one markdown document, with its calls.
import vscode = require('vscode');
import type { Exchange } from '../../hosts/exchange';
import { escapeMarkdown, findOpenFence } from '../../util/markdown';
import { formatInput, toCodeBlock } from '../chat/cards';
import type { ShownTurn } from '../chat/ShownTurn';
import { Transcript } from '../chat/Transcript';
import { formatQuestion } from '../participant';
import type { Block, Card, TreeItem } from '../protocol';

export function exportChat(title: string, exchanges: readonly Exchange[]): string {
  const transcript = new Transcript();
  transcript.update(exchanges);
  const paragraphs = [`# ${escapeMarkdown(title)}`, ...transcript.turns.flatMap(exportTurn)];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

function exportTurn(turn: ShownTurn): string[] {
  const { attachments, blocks, status, error } = turn.data;
  const question = formatQuestion(turn.question);
  const names = attachments.map(({ label, warning }) => label + (warning ? ` (${warning})` : ''));
  const notes = [
    status === 'stopped' && vscode.l10n.t('Stopped'),
    status === 'interrupted' &&
      vscode.l10n.t('The window was closed before this response was complete.'),
    error && vscode.l10n.t('Error: {0}', error),
  ];
  return [
    `## ${vscode.l10n.t('Question')}`,
    question.includes('\n') ? toCodeBlock(question, 'text') : escapeMarkdown(question),
    names.length ? escapeMarkdown(vscode.l10n.t('Attached: {0}', names.join(', '))) : '',
    `## ${vscode.l10n.t('Answer')}`,
    ...blocks.map((block) => exportBlock(block, turn)),
    ...notes.map((note) => (note ? `*${escapeMarkdown(note.trim())}*` : '')),
  ];
}

function exportBlock(block: Block, turn: ShownTurn): string {
  switch (block.kind) {
    case 'markdown': {
      // An anchor's address means nothing outside the view.
      const text = block.text.replace(/\[((?:\\.|[^\\[\]])*)\]\(anchor:\d+\)/g, '$1');
      const open = findOpenFence(text);
      return text.replace(/^\n+/, '').trimEnd() + (open ? `\n${open.closing}` : '');
    }
    case 'card':
      return exportCard(block.card, turn);
    case 'tree':
      return exportTree(block.items).join('\n');
    default:
      return '';
  }
}

/** A quote, so that a sub-agent's calls nest. */
function exportCard({ id, title, statusLabel, children = [] }: Card, turn: ShownTurn): string {
  const call = turn.answer.findCall(id)!;
  const { text, language } = formatInput(call);
  const name = title === call.name ? '' : ` (${escapeMarkdown(call.name)})`;
  const paragraphs = [
    `**${escapeMarkdown(title)}**${name}: ${statusLabel}`,
    toCodeBlock(text, language),
    ...children.map((child) => exportCard(child, turn)),
    ...(call.result ? [vscode.l10n.t('Result'), toCodeBlock(call.result, 'text')] : []),
  ];
  return paragraphs
    .join('\n\n')
    .replace(/\r\n?/g, '\n')
    .replace(/^(?<![^\n])/gm, '> ');
}

const exportTree = (items: readonly TreeItem[]): string[] =>
  items.flatMap(({ label, children = [] }) => [
    `- ${escapeMarkdown(label)}`,
    ...exportTree(children).map((line) => `  ${line}`),
  ]);

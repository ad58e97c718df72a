import { basename } from 'node:path';
import type * as vscode from 'vscode';
import { applyTextEdits, TextEdit } from './edits';
import { EventEmitter } from './events';
import { state } from './state';
import { openTextDocument, TextDocument } from './TextDocument';
import { Position, Range, Selection } from './values';

export enum ViewColumn {
  Active = -1,
  Beside = -2,
  One = 1,
  Two = 2,
  Three = 3,
  Four,
  Five,
  Six,
  Seven,
  Eight,
  Nine,
}

export class TabInputText {
  constructor(readonly uri: vscode.Uri) {}
}

function createEditBuilder(edits: TextEdit[]) {
  return {
    insert: (at: Position, text: string) => void edits.push(TextEdit.insert(at, text)),
    delete: (range: Range) => void edits.push(TextEdit.delete(range)),
    replace: (at: Range | Position, text: string) =>
      void edits.push(new TextEdit(at instanceof Position ? new Range(at, at) : at, text)),
  };
}

export async function showTextDocument(
  source: TextDocument | vscode.Uri,
  options?: ViewColumn | { selection?: Range },
): Promise<vscode.TextEditor> {
  const document = source instanceof TextDocument ? source : await openTextDocument(source);
  const { start, end } =
    (typeof options === 'object' && options.selection) || new Range(0, 0, 0, 0);
  const editor = {
    document,
    viewColumn: ViewColumn.One,
    selection: new Selection(start, end),
    get selections() {
      return [this.selection];
    },
    revealRange() {},
    async edit(build: (builder: object) => void) {
      const edits: TextEdit[] = [];
      build(createEditBuilder(edits));
      if (edits.length) applyTextEdits(document, edits);
      return true;
    },
  };
  state.tabs.add(document.uri.toString());
  return (state.activeEditor = editor as unknown as vscode.TextEditor);
}

const group = {
  isActive: true,
  viewColumn: ViewColumn.One,

  get tabs() {
    const shown = [...state.documents].filter(([key]) => state.tabs.has(key));
    return shown.map(([, document]) => ({
      label: basename(document.uri.path),
      input: new TabInputText(document.uri),
      group: group as object,
      isActive: document === (state.activeEditor?.document as unknown),
      isDirty: document.isDirty,
      isPinned: false,
      isPreview: false,
    }));
  },

  get activeTab() {
    return this.tabs.find((tab) => tab.isActive);
  },
};

type Tab = { input: TabInputText };

/** One group, with a tab for each document that has been shown. */
export const tabGroups = {
  all: [group],
  activeTabGroup: group,
  onDidChangeTabs: new EventEmitter<vscode.TabChangeEvent>().event,
  onDidChangeTabGroups: new EventEmitter<vscode.TabGroupChangeEvent>().event,

  /** Unsaved text is discarded. */
  async close(closing: Tab | typeof group | (Tab | typeof group)[]): Promise<boolean> {
    for (const tab of [closing].flat().flatMap<Tab>((one) => ('tabs' in one ? one.tabs : one))) {
      const key = tab.input.uri.toString();
      state.tabs.delete(key);
      state.documents.delete(key);
      if (state.activeEditor?.document.uri.toString() === key) state.activeEditor = undefined;
    }
    return true;
  },
};

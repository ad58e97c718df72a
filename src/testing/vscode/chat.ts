import type * as vscode from 'vscode';
import { Disposable, EventEmitter } from './events';
import { state } from './state';
import { MarkdownString } from './values';

export class ChatResponseMarkdownPart {
  value: MarkdownString;

  constructor(value: string | MarkdownString) {
    this.value = typeof value === 'string' ? new MarkdownString(value) : value;
  }
}

export class ChatResponseAnchorPart {
  constructor(
    public value: vscode.Uri | vscode.Location,
    public title?: string,
  ) {}
}

export class ChatResponseProgressPart {
  constructor(public value: string) {}
}

export class ChatResponseReferencePart {
  constructor(
    public value: vscode.Uri | vscode.Location,
    public iconPath?: unknown,
  ) {}
}

export class ChatResponseCommandButtonPart {
  constructor(public value: vscode.Command) {}
}

export class ChatResponseFileTreePart {
  constructor(
    public value: vscode.ChatResponseFileTree[],
    public baseUri: vscode.Uri,
  ) {}
}

export class ChatRequestTurn {
  constructor(
    readonly prompt: string,
    readonly command: string | undefined,
    readonly references: readonly vscode.ChatPromptReference[],
    readonly participant: string,
    readonly toolReferences: readonly vscode.ChatLanguageModelToolReference[],
  ) {}
}

export class ChatResponseTurn {
  constructor(
    readonly response: readonly unknown[],
    readonly result: vscode.ChatResult,
    readonly participant: string,
    readonly command?: string,
  ) {}
}

export const chat = {
  createChatParticipant(id: string, requestHandler: vscode.ChatRequestHandler) {
    state.participants.set(id, requestHandler);
    return Object.assign(new Disposable(() => state.participants.delete(id)), {
      id,
      requestHandler,
      onDidReceiveFeedback: new EventEmitter<vscode.ChatResultFeedback>().event,
    });
  },
};

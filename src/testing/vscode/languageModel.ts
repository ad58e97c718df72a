/** VS Code revives these classes from JSON by a `$mid` number, which varies between versions. */
export const MID = { toolResult: 20, textPart: 21, promptTsxPart: 23, dataPart: 24 };

export class LanguageModelTextPart {
  constructor(public value: string) {}

  toJSON(): object {
    return { $mid: MID.textPart, value: this.value };
  }
}

export class LanguageModelPromptTsxPart {
  constructor(public value: unknown) {}

  toJSON(): object {
    return { $mid: MID.promptTsxPart, value: this.value };
  }
}

export class LanguageModelDataPart {
  constructor(
    public data: Uint8Array,
    public mimeType: string,
  ) {}

  static image(data: Uint8Array, mimeType: string): LanguageModelDataPart {
    return new LanguageModelDataPart(data, mimeType);
  }

  static text(value: string, mimeType = 'text/plain'): LanguageModelDataPart {
    return new LanguageModelDataPart(new TextEncoder().encode(value), mimeType);
  }

  static json(value: unknown, mimeType = 'text/x-json'): LanguageModelDataPart {
    return LanguageModelDataPart.text(JSON.stringify(value, undefined, '\t'), mimeType);
  }

  toJSON(): object {
    return { $mid: MID.dataPart, mimeType: this.mimeType, data: this.data };
  }
}

export class LanguageModelThinkingPart {
  constructor(
    public value: string | string[],
    public id?: string,
    public metadata?: object,
  ) {}
}

export class LanguageModelToolCallPart {
  constructor(
    public callId: string,
    public name: string,
    public input: object,
  ) {}
}

export class LanguageModelToolResultPart {
  constructor(
    public callId: string,
    public content: unknown[],
  ) {}
}

export class LanguageModelToolResult {
  constructor(public content: unknown[]) {}

  toJSON(): object {
    return { $mid: MID.toolResult, content: this.content };
  }
}

export enum LanguageModelChatMessageRole {
  User = 1,
  Assistant = 2,
}

export enum LanguageModelChatToolMode {
  Auto = 1,
  Required = 2,
}

export class LanguageModelChatMessage {
  private parts: unknown[] = [];

  constructor(
    public role: LanguageModelChatMessageRole,
    content: string | unknown[],
    public name?: string,
  ) {
    this.content = content;
  }

  static User(content: string | unknown[], name?: string): LanguageModelChatMessage {
    return new LanguageModelChatMessage(LanguageModelChatMessageRole.User, content, name);
  }

  static Assistant(content: string | unknown[], name?: string): LanguageModelChatMessage {
    return new LanguageModelChatMessage(LanguageModelChatMessageRole.Assistant, content, name);
  }

  get content(): unknown[] {
    return this.parts;
  }

  set content(content: string | unknown[]) {
    this.parts = typeof content === 'string' ? [new LanguageModelTextPart(content)] : content;
  }
}

export class LanguageModelError extends Error {
  override readonly name = 'LanguageModelError';

  constructor(
    message?: string,
    readonly code = '',
  ) {
    super(message);
  }

  static NoPermissions = (message?: string) => new LanguageModelError(message, 'NoPermissions');
  static Blocked = (message?: string) => new LanguageModelError(message, 'Blocked');
  static NotFound = (message?: string) => new LanguageModelError(message, 'NotFound');
}

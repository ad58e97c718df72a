import { URI, Utils } from 'vscode-uri';

export class Uri extends URI {
  static joinPath(base: URI, ...segments: string[]): URI {
    return Utils.joinPath(base, ...segments);
  }

  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof URI;
  }
}

export class Position {
  constructor(
    readonly line: number,
    readonly character: number,
  ) {
    if (line < 0 || character < 0) throw new Error('Illegal argument: must be non-negative');
  }

  isBefore(other: Position): boolean {
    return (this.line - other.line || this.character - other.character) < 0;
  }

  isEqual(other: Position): boolean {
    return this.line === other.line && this.character === other.character;
  }
}

export class Range {
  readonly start: Position;
  readonly end: Position;

  constructor(...args: [Position, Position] | [number, number, number, number]) {
    const [a, b] =
      args.length === 2 ? args : [new Position(args[0], args[1]), new Position(args[2], args[3])];
    [this.start, this.end] = b.isBefore(a) ? [b, a] : [a, b];
  }

  get isEmpty(): boolean {
    return this.start.isEqual(this.end);
  }
}

export class Location {
  readonly range: Range;

  constructor(
    readonly uri: URI,
    range: Range | Position,
  ) {
    this.range = range instanceof Position ? new Range(range, range) : range;
  }
}

export class MarkdownString {
  constructor(
    public value = '',
    public supportThemeIcons = false,
  ) {}

  appendMarkdown(value: string): this {
    this.value += value;
    return this;
  }
}

export class ThemeIcon {
  constructor(readonly id: string) {}
}

export enum ExtensionMode {
  Production = 1,
  Development = 2,
  Test = 3,
}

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

  compareTo(other: Position): number {
    return Math.sign(this.line - other.line || this.character - other.character);
  }

  isBefore(other: Position): boolean {
    return this.compareTo(other) < 0;
  }

  isEqual(other: Position): boolean {
    return this.line === other.line && this.character === other.character;
  }
}

type Ends = [Position, Position] | [number, number, number, number];

const toPositions = (ends: Ends): [Position, Position] =>
  ends.length === 2 ? ends : [new Position(ends[0], ends[1]), new Position(ends[2], ends[3])];

export class Range {
  readonly start: Position;
  readonly end: Position;

  constructor(...args: Ends) {
    const [a, b] = toPositions(args);
    [this.start, this.end] = b.isBefore(a) ? [b, a] : [a, b];
  }

  get isEmpty(): boolean {
    return this.start.isEqual(this.end);
  }
}

export class Selection extends Range {
  readonly anchor: Position;
  readonly active: Position;

  constructor(...args: Ends) {
    super(...args);
    [this.anchor, this.active] = toPositions(args);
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

  appendText(value: string): this {
    return this.appendMarkdown(
      value
        .replace(/[\\`*_{}[\]()#+\-!~>]/g, '\\$&')
        .replace(/[ \t]/g, '&nbsp;')
        .replaceAll('\n', '\n\n'),
    );
  }

  appendCodeblock(code: string, language = ''): this {
    const runs = code.match(/^`+/gm) ?? [];
    const fence = '`'.repeat(Math.max(2, ...runs.map((run) => run.length)) + 1);
    return this.appendMarkdown(`\n${fence}${language}\n${code}\n${fence}\n`);
  }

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

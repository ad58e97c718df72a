// What the package's published types know of prompt-tsx: build.mjs points them here.
//
// prompt-tsx's own types declare globals that clash with those of a second copy, which many authors
// have. These describe the same shapes, fit 0.3 and 0.4 alike, and give way to either's globals.

/* eslint-disable @typescript-eslint/no-explicit-any -- a piece can hold an element with any props */
import type * as vscode from 'vscode';

export interface BasePromptElementProps {
  priority?: number;
  passPriority?: boolean;
  flexGrow?: number;
  flexBasis?: number;
  flexReserve?: number | `/${number}`;
}

export interface PromptSizing {
  readonly tokenBudget: number;
  readonly endpoint: { readonly modelMaxPromptTokens: number };
  countTokens(text: string, token?: vscode.CancellationToken): number | Promise<number>;
}

export interface PromptPiece<Props extends BasePromptElementProps = any, State = any> {
  ctor: PromptElementCtor<Props, State> | string;
  props: Props;
  children: PromptPieceChild[];
}

export type PromptPieceChild = PromptPiece | string | number | undefined;

export interface PromptElementCtor<Props extends BasePromptElementProps, State> {
  new (props: Props, ...rest: any[]): PromptElement<Props, State>;
  isFragment?: boolean;
}

type Received<Props> = Props & BasePromptElementProps & { children?: PromptPieceChild[] };
type Setting = [
  sizing: PromptSizing,
  progress?: vscode.Progress<any>,
  token?: vscode.CancellationToken,
];

export declare abstract class PromptElement<
  Props extends BasePromptElementProps = BasePromptElementProps,
  State = void,
> {
  constructor(props: Received<Props>);
  readonly props: Received<Props>;
  get priority(): number;
  get insertLineBreakBefore(): boolean;
  prepare?(...setting: Setting): Promise<State>;
  abstract render(
    state: State,
    ...setting: Setting
  ): PromptPiece | undefined | Promise<PromptPiece | undefined>;
}

export declare abstract class PromptMetadata {
  readonly _marker: undefined;
  toString(): string;
}

declare namespace factories {
  function element(ctor: any, props: any, ...children: any[]): any;
  const fragment: { (): void; isFragment: boolean };
}

/** Wide enough for each copy's own declaration to narrow it. */
interface Intrinsics {
  br: object;
  meta: { value: PromptMetadata; local?: boolean };
  references: { value: { anchor: unknown }[] };
  usedContext: { value: object[] };
  ignoredFiles: { value: object[] };
  elementJSON: { data: { node: unknown } };
  opaque: { value: unknown; tokenUsage?: number; priority?: number };
  cacheBreakpoint: { type?: string };
}

/* eslint-disable @typescript-eslint/ban-ts-comment, @typescript-eslint/no-empty-object-type -- see below */
declare global {
  // An alias is the one kind of value that can share its name with a `const`. TypeScript objects
  // only here, and only when a copy of prompt-tsx declares the name too.
  // @ts-ignore
  export import vscpp = factories.element;
  // @ts-ignore
  export import vscppf = factories.fragment;

  namespace JSX {
    interface IntrinsicElements extends Intrinsics {}
  }
}

export {};

import { posix } from 'node:path';
import type * as TS from 'typescript';
import { quote } from '../code';
import type { Step } from '../Migration';
import { applyEdits, describeEdits, toRemoval, type Edit } from './edits';
import { findImported, findTopOfCode, countNames, removeUnused } from './imports';
import { isTypeScript, type Project } from './Project';

/** One of the author's files, with the edits that they will be asked to make. */
export class EditedFile {
  readonly path: string;
  readonly isTypeScript: boolean;
  readonly isCommonJs: boolean;
  /** One level of indentation. */
  readonly indent: string;
  private readonly edits: Edit[] = [];
  private readonly taken: Set<string>;
  /** For each module, the names to import and what they are called here. */
  private readonly imports = new Map<string, Map<string, string>>();

  constructor(
    private readonly project: Project,
    readonly source: TS.SourceFile,
  ) {
    this.path = project.getPath(source);
    this.isTypeScript = isTypeScript(this.path);
    this.isCommonJs = !this.isTypeScript && !project.ts.isExternalModule(source);
    this.indent = /^(\t| {2,4})(?=[^\s*])/m.exec(source.text)?.[0] ?? '  ';
    this.taken = new Set(countNames(project, source).keys());
  }

  /** A name for something new, which hides nothing in this file. */
  declare(wanted: string): string {
    let name = wanted;
    for (let number = 2; this.taken.has(name); number++) name = wanted + number;
    this.taken.add(name);
    return name;
  }

  /** What an export is called in this file. It is imported if it isn't yet. */
  import(name: string, from: string): string {
    const known = findImported(this.project, this.source, name, from);
    if (known) return known;
    const names = this.imports.get(from) ?? new Map<string, string>();
    this.imports.set(from, names);
    if (!names.has(name)) names.set(name, this.declare(name));
    return names.get(name)!;
  }

  /** The name of one of VS Code's types. */
  importType(name: string): string {
    return (
      findImported(this.project, this.source, name, 'vscode', true) ?? `import('vscode').${name}`
    );
  }

  /** How this file names another of the extension's, with the ending that its imports have. */
  getSpecifier(path: string, isEsm: boolean): string {
    const { ts } = this.project;
    const relative = posix.relative(posix.dirname(this.path), path).replace(/^(?!\.\.\/)/, './');
    const others = this.source.statements
      .filter(ts.isImportDeclaration)
      .map(({ moduleSpecifier }) => (moduleSpecifier as TS.StringLiteral).text)
      .filter((text) => text.startsWith('.'));
    if (others.some(isTypeScript)) return relative;
    const needsEnding =
      isEsm || /\.[cm][jt]s$/.test(path) || others.some((text) => /\.[cm]?js$/.test(text));
    return needsEnding ? relative.replace(/ts$/, 'js') : relative.replace(/\.[jt]s$/, '');
  }

  replace(start: number, end: number, text: string): void {
    this.edits.push({ start, end, text });
  }

  remove(statement: TS.Node): void {
    this.edits.push(toRemoval(statement));
  }

  /** Adds lines, in which a tab is a level of indentation, after a statement. */
  addAfter(statement: TS.Node, lines: readonly string[]): void {
    this.addLines(statement.end, this.getIndentation(statement), lines);
  }

  addBefore(statement: TS.Node, lines: readonly string[]): void {
    this.addLines(statement.pos, this.getIndentation(statement), lines);
  }

  addAtStart(block: TS.Block, lines: readonly string[]): void {
    this.addLines(block.statements.pos, this.getIndentation(block) + this.indent, lines);
  }

  /** From the end of the file to its start, so that no step moves the lines of a later one. */
  listSteps(): Step[] {
    if (!this.edits.length) return [];
    const { project, source } = this;
    const imports = [...this.imports]
      .sort(
        ([a], [b]) => Number(a.startsWith('.')) - Number(b.startsWith('.')) || a.localeCompare(b),
      )
      .map(([from, names]) => this.writeImport(from, names));
    const top = findTopOfCode(project, source);
    if (imports.length && top) this.addLines(top, '', imports);
    else if (imports.length) this.replace(0, 0, `${imports.join('\n')}\n`);
    const removals = this.isTypeScript
      ? removeUnused(project, source, (more) => applyEdits(source.text, [...this.edits, ...more]))
      : [];
    return describeEdits(this.path, source.text, [...this.edits, ...removals]);
  }

  private writeImport(from: string, names: ReadonlyMap<string, string>): string {
    const as = this.isCommonJs ? ': ' : ' as ';
    const list = [...names].map(([name, local]) => (name === local ? name : name + as + local));
    return this.isCommonJs
      ? `const { ${list.sort().join(', ')} } = require(${quote(from)});`
      : `import { ${list.sort().join(', ')} } from ${quote(from)};`;
  }

  private addLines(offset: number, indentation: string, lines: readonly string[]): void {
    const text = lines
      .map(
        (line) =>
          line && indentation + line.replace(/^\t+/, (tabs) => this.indent.repeat(tabs.length)),
      )
      .join('\n');
    const [restOfLine] = /^[ \t]*(\/\/.*)?\r?\n/.exec(this.source.text.slice(offset)) ?? [];
    if (restOfLine) {
      this.replace(offset + restOfLine.length, offset + restOfLine.length, `${text}\n`);
    } else this.replace(offset, offset, `\n${text}\n`);
  }

  private getIndentation(node: TS.Node): string {
    const { text } = this.source;
    return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', node.getStart()) + 1))![0];
  }
}

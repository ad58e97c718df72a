import { readdirSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type * as TS from 'typescript';
import { describeSyntaxError, readCompilerOptions, type TypeScript } from '../../typeScript';

const SKIPPED_FOLDER = /^(\..*|node_modules|tests?|__\w+__)$/;
/** Only beside a package.json: `src/build` is source. */
const OUTPUT_FOLDER = /^(dist|out|build|coverage)$/;
const SOURCE_FILE = /(?<!\.(d|min|test|spec))\.[cm]?[jt]sx?$/;
/** A larger file is a bundle. */
const MAX_BYTES = 1_000_000;
/** A file with one of these would get steps, so it cannot be left out. */
const NEEDED = /createChatParticipant|workbench\.(action|panel)\.\w*chat/i;

/** The author's source files, parsed. Libraries are not read, so only the author's names resolve. */
export class Project {
  readonly files: TS.SourceFile[] = [];
  readonly warnings: string[] = [];
  readonly checker: TS.TypeChecker;
  private assignments?: TS.BinaryExpression[];

  constructor(
    readonly ts: TypeScript,
    readonly folder: string,
  ) {
    const options = readCompilerOptions(ts, folder);
    const paths = listSources(folder, options.outDir && resolve(options.outDir));
    const program = ts.createProgram(paths, {
      ...options,
      allowJs: true,
      noLib: true,
      noResolve: true,
      types: [],
    });
    this.checker = program.getTypeChecker();
    const all = program.getSourceFiles();
    const creating = all.filter(({ text }) => text.includes('createChatParticipant'));
    // If TypeScript creates the participant, JavaScript that does so too was built from it.
    const built = creating.some(({ fileName }) => isTypeScript(fileName))
      ? creating.filter(({ fileName }) => !isTypeScript(fileName))
      : [];
    for (const file of all.filter((one) => !built.includes(one))) {
      const [error] = program.getSyntacticDiagnostics(file);
      if (!error) {
        this.files.push(file);
        continue;
      }
      const problem = `${this.getPath(file)}:${describeSyntaxError(ts, error)}`;
      if (NEEDED.test(file.text)) throw new Error(problem);
      this.warnings.push(`${problem} That file was left out.`);
    }
  }

  /** Relative to the extension's folder, with forward slashes. */
  getPath({ fileName }: TS.SourceFile): string {
    return relative(this.folder, fileName).replaceAll('\\', '/');
  }

  /** Such as `src/extension.ts:12`. */
  getPlace(node: TS.Node): string {
    const file = node.getSourceFile();
    return `${this.getPath(file)}:${file.getLineAndCharacterOfPosition(node.getStart()).line + 1}`;
  }

  /** The nodes of one kind, in the order of the source. */
  findAll<T extends TS.Node>(
    is: (node: TS.Node) => node is T,
    roots: readonly TS.Node[] = this.files,
  ): T[] {
    const found: T[] = [];
    const visit = (node: TS.Node): void => {
      if (is(node)) found.push(node);
      this.ts.forEachChild(node, visit);
    };
    roots.forEach(visit);
    return found;
  }

  /** The calls of any function or method with that name. */
  findCalls(name: string): TS.CallExpression[] {
    const files = this.files.filter(({ text }) => text.includes(name));
    return this.findAll(this.ts.isCallExpression, files).filter(
      ({ expression }) => this.getName(expression) === name,
    );
  }

  /** The assignments, with any operator, to a field of that name on any object. */
  findAssignments(name: string): TS.BinaryExpression[] {
    const { ts } = this;
    this.assignments ??= this.findAll(ts.isBinaryExpression).filter(
      ({ left, operatorToken: { kind } }) =>
        ts.isPropertyAccessExpression(left) &&
        kind >= ts.SyntaxKind.FirstAssignment &&
        kind <= ts.SyntaxKind.LastAssignment,
    );
    return this.assignments.filter(({ left }) => this.getName(left) === name);
  }

  /** The last name in `a.b`, or the name under which an identifier was exported. */
  getName(node: TS.Node): string | undefined {
    const { ts } = this;
    if (ts.isPropertyAccessExpression(node)) return node.name.text;
    if (!ts.isIdentifier(node)) return undefined;
    const [declaration] = this.checker.getSymbolAtLocation(node)?.declarations ?? [];
    const isImported =
      declaration && (ts.isImportSpecifier(declaration) || ts.isBindingElement(declaration));
    return (isImported && declaration.propertyName?.getText()) || node.text;
  }

  /** The value of a property that an object literal spells out. */
  getProperty(object: TS.Node | undefined, name: string): TS.Expression | undefined {
    const { ts } = this;
    if (!object || !ts.isObjectLiteralExpression(object)) return undefined;
    const property = object.properties.findLast((one) => getKey(one) === name);
    if (property && ts.isShorthandPropertyAssignment(property)) return property.name;
    return property && ts.isPropertyAssignment(property) ? property.initializer : undefined;
  }

  /** An expression without the parentheses and type assertions around it. */
  unwrap(node: TS.Expression): TS.Expression {
    const kinds = this.ts.SyntaxKind;
    const wrappers = [
      kinds.ParenthesizedExpression,
      kinds.AsExpression,
      kinds.SatisfiesExpression,
      kinds.NonNullExpression,
    ];
    return wrappers.includes(node.kind) ? this.unwrap((node as TS.AsExpression).expression) : node;
  }

  /** Follows the name of a constant, in any file, to the expression that it stands for. */
  resolve(expression: TS.Expression): TS.Expression {
    const seen = new Set<TS.Expression>();
    let node = this.unwrap(expression);
    for (let next; !seen.has(node) && (next = this.findInitializer(node));) {
      seen.add(node);
      node = this.unwrap(next);
    }
    return node;
  }

  /** The pieces of a template or a sum of strings: its texts, and the expressions between them. */
  split(expression: TS.Expression): (string | TS.Expression)[] {
    const { ts } = this;
    const node = this.unwrap(expression);
    if (ts.isStringLiteralLike(node)) return [node.text];
    if (ts.isTemplateExpression(node)) {
      const rest = node.templateSpans.flatMap((span) => [span.expression, span.literal.text]);
      return [node.head.text, ...rest];
    }
    if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.PlusToken) {
      // A sum in parentheses on the right may be one of numbers.
      const right = ts.isBinaryExpression(this.unwrap(node.right))
        ? [node.right]
        : this.split(node.right);
      return [...this.split(node.left), ...right];
    }
    return [node];
  }

  /** The value of a string that is made of constants alone. */
  evaluate(expression: TS.Expression | undefined, outer: TS.Node[] = []): string | undefined {
    const node = expression && this.resolve(expression);
    if (!node || outer.includes(node)) return undefined;
    const texts = this.split(node).map((part) =>
      typeof part === 'string' ? part : this.evaluate(part, [...outer, node]),
    );
    return texts.includes(undefined) ? undefined : texts.join('');
  }

  /** Where a name was declared, past any imports. */
  findDeclaration(node: TS.Node): TS.Node | undefined {
    const { ts, checker } = this;
    const symbol = ts.isShorthandPropertyAssignment(node.parent)
      ? checker.getShorthandAssignmentValueSymbol(node.parent)
      : checker.getSymbolAtLocation(node);
    const isAlias = symbol && symbol.flags & ts.SymbolFlags.Alias;
    return (isAlias ? checker.getAliasedSymbol(symbol) : symbol)?.valueDeclaration;
  }

  private findInitializer(node: TS.Expression): TS.Expression | undefined {
    const { ts } = this;
    const name = this.getName(node);
    const found = name && this.findDeclaration(node);
    if (!found) return undefined;
    if (ts.isVariableDeclaration(found)) {
      return found.parent.flags & ts.NodeFlags.Const ? found.initializer : undefined;
    }
    if (ts.isEnumMember(found)) return found.initializer;
    // A field is a constant unless something assigns to it. `exports.ID = …` does so once.
    const assignments = this.findAssignments(name);
    if (isAssignment(ts, found.parent) && /\bexports\./.test(found.getText())) {
      return assignments.length === 1 ? found.parent.right : undefined;
    }
    if (assignments.length) return undefined;
    if (ts.isShorthandPropertyAssignment(found)) return found.name;
    const isField = ts.isPropertyAssignment(found) || ts.isPropertyDeclaration(found);
    return isField ? found.initializer : undefined;
  }
}

export const isAssignment = (ts: TypeScript, node: TS.Node): node is TS.BinaryExpression =>
  ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken;

/** A property's name, with or without quotes. A spread and a computed name have none. */
export const getKey = (property: TS.ObjectLiteralElement): string | undefined =>
  (property.name as TS.Identifier | undefined)?.text;

export const isTypeScript = (path: string): boolean => /\.[cm]?tsx?$/.test(path);

function listSources(folder: string, outDir: string | undefined): string[] {
  const entries = readdirSync(folder, { withFileTypes: true });
  const names = new Set(entries.map(({ name }) => name));
  return entries.flatMap((entry) => {
    const { name } = entry;
    const path = join(folder, name);
    if (entry.isDirectory()) {
      const isOutput = path === outDir || (OUTPUT_FOLDER.test(name) && names.has('package.json'));
      return SKIPPED_FOLDER.test(name) || isOutput ? [] : listSources(path, outDir);
    }
    const isCompiled =
      !isTypeScript(name) && (names.has(`${name}.map`) || names.has(name.replace(/js$/, 'ts')));
    const isSource = entry.isFile() && SOURCE_FILE.test(name) && !isCompiled;
    return isSource && statSync(path).size <= MAX_BYTES ? path : [];
  });
}

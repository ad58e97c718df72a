// What a file imports, and what its edits leave unused.
import type * as TS from 'typescript';
import { toRemoval, type Edit } from './edits';
import type { Project } from './Project';

interface Import {
  statement: TS.Statement;
  from: string;
  /** The export's name. Absent for the whole module. */
  name?: string;
  local: string;
  isTypeOnly?: boolean;
}

/** What the file already calls an export, such as `l10n` or `vscode.l10n`. */
export function findImported(
  project: Project,
  file: TS.SourceFile,
  name: string,
  from: string,
  isType = false,
): string | undefined {
  const imports = listImports(project, file).filter(
    (one) => one.from === from && (isType || !one.isTypeOnly),
  );
  const whole = imports.find((one) => !one.name);
  return imports.find((one) => one.name === name)?.local ?? (whole && `${whole.local}.${name}`);
}

/** Where new imports go: after those that the file starts with, or after a "use strict". */
export function findTopOfCode(project: Project, file: TS.SourceFile): number {
  const { ts } = project;
  const imports = new Set(listImports(project, file).map(({ statement }) => statement));
  let top = ts.getShebang(file.text)?.length ?? 0;
  for (const statement of file.statements) {
    const isDirective =
      ts.isExpressionStatement(statement) && ts.isStringLiteral(statement.expression);
    if (!isDirective && !imports.has(statement) && !ts.isImportDeclaration(statement)) break;
    top = statement.end;
  }
  return top;
}

function listImports({ ts }: Project, file: TS.SourceFile): Import[] {
  const getText = (node: TS.Node) => (node as TS.StringLiteral).text;
  const listNames = (binding: TS.NamedImportBindings | TS.BindingName) => {
    if (ts.isIdentifier(binding)) return [{ local: binding.text }];
    if (ts.isNamespaceImport(binding)) return [{ local: binding.name.text }];
    return (binding.elements as readonly TS.Node[])
      .filter((one) => ts.isImportSpecifier(one) || ts.isBindingElement(one))
      .map((one) => ({
        name: (one.propertyName ?? one.name).getText(),
        local: one.name.getText(),
        ...('isTypeOnly' in one && one.isTypeOnly && { isTypeOnly: true }),
      }));
  };
  return file.statements.flatMap((statement): Import[] => {
    if (ts.isImportDeclaration(statement) && statement.importClause) {
      const { name, namedBindings, isTypeOnly } = statement.importClause;
      const from = getText(statement.moduleSpecifier);
      return [name, namedBindings]
        .flatMap((binding) => (binding ? listNames(binding) : []))
        .map((one) => ({ statement, from, isTypeOnly, ...one }));
    }
    if (ts.isImportEqualsDeclaration(statement)) {
      const { name, moduleReference: module, isTypeOnly } = statement;
      if (!ts.isExternalModuleReference(module)) return [];
      return [{ statement, from: getText(module.expression), local: name.text, isTypeOnly }];
    }
    if (!ts.isVariableStatement(statement)) return [];
    return statement.declarationList.declarations.flatMap(({ name, initializer: call }) =>
      call && ts.isCallExpression(call) && call.expression.getText() === 'require'
        ? listNames(name).map((one) => ({
            statement,
            from: getText(call.arguments[0] ?? call),
            ...one,
          }))
        : [],
    );
  });
}

/** How often each name of a variable or a type occurs, with its declaration. */
export function countNames(project: Project, file: TS.SourceFile): Map<string, number> {
  const { ts } = project;
  const counts = new Map<string, number>();
  for (const node of project.findAll(ts.isIdentifier, [file])) {
    const { parent, text } = node;
    const isProperty =
      (ts.isPropertyAccessExpression(parent) || ts.isPropertyAssignment(parent)) &&
      parent.name === node;
    if (!isProperty) counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  return counts;
}

/**
 * Removes the imports and constant strings that only replaced code used, which `noUnusedLocals`
 * would refuse.
 *
 * @param getEdited Gives the edited text, with some more edits.
 */
export function removeUnused(
  project: Project,
  file: TS.SourceFile,
  getEdited: (more: readonly Edit[]) => string,
): Edit[] {
  const { ts } = project;
  const before = countNames(project, file);
  const unused = new Set<string>();
  // Removing a constant may leave an import unused.
  for (let edits: Edit[] = []; ; edits = listRemovals(project, file, unused)) {
    const edited = ts.createSourceFile(file.fileName, getEdited(edits), file.languageVersion, true);
    const more = [...countNames(project, edited)].filter(
      ([name, count]) => count === 1 && (before.get(name) ?? 0) > 1 && !unused.has(name),
    );
    if (!more.length) return edits;
    for (const [name] of more) unused.add(name);
  }
}

function listRemovals(project: Project, file: TS.SourceFile, unused: ReadonlySet<string>): Edit[] {
  const { ts } = project;
  const constants = project.findAll(ts.isVariableStatement, [file]).flatMap((statement) => {
    const [only, second] = statement.declarationList.declarations;
    const isUnused = !statement.modifiers && !second && unused.has(only!.name.getText());
    return isUnused && project.evaluate(only!.initializer) !== undefined
      ? toRemoval(statement)
      : [];
  });
  const imports = listImports(project, file);
  const statements = new Set(
    imports.filter(({ local }) => unused.has(local)).map((one) => one.statement),
  );
  return [
    ...constants,
    ...[...statements].flatMap((statement) => {
      if (imports.every((one) => one.statement !== statement || unused.has(one.local))) {
        return toRemoval(statement);
      }
      return project.findAll(ts.isNamedImports, [statement]).flatMap((list) => {
        const kept = list.elements.filter(({ name }) => !unused.has(name.text));
        const text = `{ ${kept.map((one) => one.getText()).join(', ')} }`;
        return { start: list.getStart(), end: list.end, text };
      });
    }),
  ];
}

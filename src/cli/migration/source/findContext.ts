// How the author's code gets at its ExtensionContext.
import type * as TS from 'typescript';
import type { EditedFile } from './EditedFile';
import { isAssignment, type Project } from './Project';

export type Activate = TS.FunctionLikeDeclaration & { body: TS.Block };

/**
 * The function that VS Code calls, and not one of that name which the extension calls itself. Of
 * several, such as one for the web, only one in the file of `near` is certain.
 */
export function findActivate(project: Project, near: TS.Node): Activate | undefined {
  const { ts } = project;
  const called = project
    .findCalls('activate')
    .map(({ expression }) => project.findDeclaration(expression));
  const all = project
    .findAll((node): node is Activate => isActivate(project, node))
    .filter((one) => !called.includes(one) && !called.includes(one.parent));
  const inFile = all.find((one) => one.getSourceFile() === near.getSourceFile());
  const found = all.length === 1 ? all[0] : inFile;
  return found?.body && ts.isBlock(found.body) ? found : undefined;
}

function isActivate(project: Project, node: TS.Node): boolean {
  const { ts } = project;
  if (!ts.isFunctionLike(node) || !('body' in node) || !node.body) return false;
  if (ts.findAncestor(node.parent, (one) => ts.isFunctionLike(one) || ts.isClassLike(one))) {
    return false;
  }
  const { parent } = node;
  const name = isAssignment(ts, parent)
    ? project.getName(parent.left)
    : ts.getNameOfDeclaration(node)?.getText();
  return name === 'activate';
}

/** An expression that gives the context at a statement, such as `context` or `this.context`. */
export function findContextInScope(project: Project, at: TS.Node): string | undefined {
  const { ts, checker } = project;
  const isContext = (node: TS.ParameterDeclaration | TS.PropertyDeclaration): boolean => {
    const type = node.type ?? ts.getJSDocType(node);
    if (type) return !node.questionToken && /^[^<|{]*\bExtensionContext$/.test(type.getText());
    return (
      ts.isParameter(node) && isActivate(project, node.parent) && node.parent.parameters[0] === node
    );
  };
  // Of several with one name, this has only the innermost.
  const parameter = checker
    .getSymbolsInScope(at, ts.SymbolFlags.Variable)
    .find(({ valueDeclaration: found }) => found && ts.isParameter(found) && isContext(found));
  if (parameter) return parameter.name;

  const method = ts.findAncestor(
    at,
    (node) => ts.isFunctionLike(node) && !ts.isArrowFunction(node),
  );
  if (!method || !ts.isMethodDeclaration(method) || !ts.isClassLike(method.parent)) {
    return undefined;
  }
  if (ts.getCombinedModifierFlags(method) & ts.ModifierFlags.Static) return undefined;
  const field = method.parent.members
    .flatMap((member): (TS.ParameterDeclaration | TS.PropertyDeclaration)[] => {
      if (ts.isPropertyDeclaration(member)) return [member];
      return ts.isConstructorDeclaration(member)
        ? member.parameters.filter((one) => one.modifiers)
        : [];
    })
    .find((one) => isContext(one) && !(ts.getCombinedModifierFlags(one) & ts.ModifierFlags.Static));
  return field && `this.${field.name.getText()}`;
}

/** The name of the context in `activate`. One that is left out or destructured is given a name. */
export function nameContext(project: Project, file: EditedFile, activate: Activate): string {
  const { ts } = project;
  const [parameter] = activate.parameters;
  const type = file.isTypeScript ? `: ${file.importType('ExtensionContext')}` : '';
  if (parameter && ts.isIdentifier(parameter.name)) {
    // A type such as `Pick<ExtensionContext, 'subscriptions'>` would be too little.
    if (/[<{]/.test(parameter.type?.getText() ?? '')) {
      file.replace(parameter.name.end, parameter.end, type);
    }
    return parameter.name.text;
  }
  // Handlers have a parameter of that name too, which is no conflict.
  const isTaken = project.checker
    .getSymbolsInScope(activate.body, ts.SymbolFlags.Value | ts.SymbolFlags.Alias)
    .some((symbol) => symbol.name === 'context');
  const name = isTaken ? file.declare('extensionContext') : 'context';
  const { pos, end } = activate.parameters;
  file.replace(parameter?.getStart() ?? pos, parameter?.end ?? end, name + type);
  if (parameter) file.addAtStart(activate.body, [`const ${parameter.name.getText()} = ${name};`]);
  return name;
}

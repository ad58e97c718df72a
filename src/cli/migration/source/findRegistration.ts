// Where the author's code creates a participant, and how it sets it up.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type * as TS from 'typescript';
import type { Participant } from '../participants';
import { isAssignment, type Project } from './Project';

const SETTINGS = ['iconPath', 'followupProvider', 'requestHandler'] as const;

export type Setting = (typeof SETTINGS)[number];

/** A call of `createChatParticipant`. */
export interface Registration {
  call: TS.CallExpression;
  /** The statement that makes the call whenever it runs, if there is one in a block. */
  statement?: TS.Statement;
  /** What holds the participant, such as `cat` or `this.participant`. */
  variable?: string;
  /** What later statements of that block assign to it. */
  assignments: { name: Setting; node: TS.BinaryExpression; statement: TS.Statement }[];
}

/** The call with the participant's id. For an only participant, also one whose id is computed. */
export function findRegistration(
  project: Project,
  { id }: Participant,
  isOnlyParticipant: boolean,
): Registration | undefined {
  const calls = project
    .findCalls('createChatParticipant')
    .filter((call) => call.arguments.length === 2 && !isOwnFunction(project, call.expression));
  const withId = (wanted?: string) =>
    calls.find((one) => project.evaluate(one.arguments[0]) === wanted);
  const call = withId(id) ?? (isOnlyParticipant ? withId(undefined) : undefined);
  if (!call) return undefined;
  const statement = findStatement(project, call);
  const variable = findVariable(project, call);
  // A function such as `register(disposable)` may return the participant. It does if that is then set up.
  const holder =
    variable ??
    (project.ts.isCallExpression(call.parent) ? findVariable(project, call.parent) : undefined);
  const assignments = statement && holder ? listAssignments(project, statement, holder) : [];
  return { call, statement, variable: assignments.length ? holder : variable, assignments };
}

function isOwnFunction(project: Project, callee: TS.Expression): boolean {
  const found = project.findDeclaration(callee);
  return !!found && !project.ts.isBindingElement(found);
}

function findStatement({ ts }: Project, call: TS.Node): TS.Statement | undefined {
  for (let node = call; ; node = node.parent) {
    const { parent } = node;
    if (ts.isBlock(parent) || ts.isSourceFile(parent)) return node as TS.Statement;
    const isCertain =
      isAssignment(ts, parent) ||
      [
        ts.isCallExpression,
        ts.isArrayLiteralExpression,
        ts.isParenthesizedExpression,
        ts.isAsExpression,
        ts.isVariableDeclaration,
        ts.isVariableDeclarationList,
        ts.isVariableStatement,
        ts.isExpressionStatement,
        ts.isReturnStatement,
      ].some((is) => is(parent));
    if (!isCertain) return undefined;
  }
}

function findVariable({ ts }: Project, call: TS.Node): string | undefined {
  const holder = ts.findAncestor(
    call.parent,
    (node) => !ts.isParenthesizedExpression(node) && !ts.isAsExpression(node),
  )!;
  if (ts.isVariableDeclaration(holder) && ts.isIdentifier(holder.name)) return holder.name.text;
  return isAssignment(ts, holder) ? holder.left.getText() : undefined;
}

function listAssignments(
  project: Project,
  first: TS.Statement,
  variable: string,
): Registration['assignments'] {
  const { ts } = project;
  const { statements } = first.parent as TS.Block;
  const getFunction = (node: TS.Node) => ts.findAncestor(node, ts.isFunctionLike);
  const assignments: Registration['assignments'] = [];
  for (const statement of statements.slice(statements.indexOf(first) + 1)) {
    for (const node of project.findAll(ts.isBinaryExpression, [statement])) {
      if (!isAssignment(ts, node) || getFunction(node) !== getFunction(first)) continue;
      // The variable goes on to hold another participant.
      if (node.left.getText() === variable) return assignments;
      const name = SETTINGS.find((one) => node.left.getText() === `${variable}.${one}`);
      if (name) assignments.push({ name, node, statement });
    }
  }
  return assignments;
}

/**
 * The participant's icon as package.json names it, if it suits the activity bar. That draws only an
 * image's outline, so a PNG or a JPEG would mostly be a blank square.
 */
export function findManifestIcon(
  project: Project,
  { assignments }: Registration,
): string | undefined {
  const { ts } = project;
  const assigned = assignments.findLast(({ name }) => name === 'iconPath');
  if (!assigned) return undefined;
  const value = project.resolve(assigned.node.right);
  if (ts.isNewExpression(value) && project.getName(value.expression) === 'ThemeIcon') {
    const id = project.evaluate(value.arguments?.[0]);
    return id && `$(${id})`;
  }
  // Such as the last arguments of Uri.joinPath, path.join or asAbsolutePath.
  const image = project.resolve(project.getProperty(value, 'dark') ?? value);
  return project
    .findAll(ts.isCallExpression, [image])
    .map((call) => posix.join('.', ...call.arguments.flatMap((one) => project.evaluate(one) ?? [])))
    .find((path) => /^[^.].*\.svg$/i.test(path) && existsSync(join(project.folder, path)));
}

// What the source shows that the author should decide.
import type * as TS from 'typescript';
import { quote } from '../code';
import type { Registration } from './findRegistration';
import type { Plan } from './Plan';

export function addSourceNotes(plan: Plan, registrations: readonly Registration[]): void {
  noteCopilotModels(plan);
  noteChatTests(plan);
  if (plan.migration.options.view) noteFeedback(plan);
  noteLateSettings(plan, registrations);
}

function noteCopilotModels(plan: Plan): void {
  const { project, migration } = plan;
  const { ts } = project;
  for (const selector of project.findAll(ts.isObjectLiteralExpression)) {
    if (project.evaluate(project.getProperty(selector, 'vendor')) !== 'copilot') continue;
    if (
      ts.findAncestor(
        selector,
        (node) => ts.isPropertyAssignment(node) && node.name.getText() === 'prefer',
      )
    ) {
      continue;
    }
    plan.note(
      selector,
      "asks for Copilot's models, and gets none where it is missing. In a handler, write request.model. " +
        `Elsewhere, write await selectModel({ prefer: ${toLine(selector)} }), ` +
        `with selectModel from ${quote(migration.library)}.`,
    );
  }
}

/** A view under `if (vscode.chat)` would be missing just where it is needed. */
function noteChatTests(plan: Plan): void {
  const { project } = plan;
  const { ts } = project;
  for (const { expression } of project.findAll(ts.isIfStatement)) {
    const isTest = project
      .findAll(ts.isPropertyAccessExpression, [expression])
      .some(
        (node) => node.name.text === 'createChatParticipant' || node.getText() === 'vscode.chat',
      );
    if (!isTest) continue;
    plan.note(
      expression,
      'tests whether the editor has participants. The view and the tool need none, so register them either way.',
    );
  }
}

function noteFeedback(plan: Plan): void {
  const { project } = plan;
  const calls = project.findCalls('onDidReceiveFeedback');
  if (calls.some(({ expression }) => /view/i.test(expression.getText()))) return;
  for (const call of calls) {
    const [listener] = call.arguments;
    const name =
      listener && !project.ts.isFunctionLike(listener) ? toLine(listener) : 'sameListener';
    plan.note(
      call,
      `listens for votes. For those in the view, write view.onDidReceiveFeedback(${name}), ` +
        'where view is what registerChatView returns. Until then, the view has no buttons to vote with.',
    );
  }
}

/** Such as follow-ups that another method gives the participant, after the view was registered. */
function noteLateSettings(plan: Plan, registrations: readonly Registration[]): void {
  if (!registrations.length) return;
  const known = registrations.flatMap(({ assignments }) => assignments.map(({ node }) => node));
  const findLate = (name: string) =>
    plan.project.findAssignments(name).filter((node) => !known.includes(node));
  for (const node of findLate('followupProvider')) {
    plan.note(node, 'sets follow-ups. Pass them to the view and the tool as `followupProvider`.');
  }
  // Tree items and panels have an iconPath too.
  for (const node of findLate('iconPath')) {
    if (registrations.some(({ variable }) => node.left.getText() === `${variable}.iconPath`)) {
      plan.note(node, 'sets an icon. Pass it to registerChatView as `icon`.');
    }
  }
}

const toLine = (node: TS.Node): string => node.getText().replace(/\s+/g, ' ');

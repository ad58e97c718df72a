// Puts the lines for a participant's view and tool beside the code that creates it.
import type * as TS from 'typescript';
import { toIdentifier, writeTool, writeView, type Names } from '../code';
import type { Participant } from '../participants';
import { findActivate, findContextInScope, nameContext, type Activate } from './findContext';
import type { Registration, Setting } from './findRegistration';
import type { Plan } from './Plan';

export class EntryPoints {
  /** What the context is called in each `activate` that was given a name for it. */
  private readonly contexts = new Map<Activate, string>();
  private isContextShared = false;

  constructor(private readonly plan: Plan) {}

  /** @returns Whether there was a place for the lines. If not, nothing was changed. */
  add(
    participant: Participant,
    registration: Registration,
    wanted: { view: boolean; tool: boolean },
  ): boolean {
    const { project, shared, migration } = this.plan;
    const { library } = migration;
    const { call, statement, assignments } = registration;
    if (!statement) return false;
    const { ts } = project;
    const file = this.plan.edit(call);
    const activate = findActivate(project, call);
    const isReturned = ts.isReturnStatement(statement);
    const handler = call.arguments[1]!;
    const needsVariable = !registration.variable && !isName(this.plan, handler);
    if (isReturned && needsVariable && statement.expression !== call) return false;
    if (isReturned && registration.variable) return false;
    // Code at the top of a file runs before there is a context.
    const isEarly = !ts.findAncestor(statement, ts.isFunctionLike);
    const isBesideActivate =
      ts.isSourceFile(statement.parent) && activate?.getSourceFile() === file.source;
    if (isEarly && !isBesideActivate) return false;
    const context = isEarly ? this.nameContext(activate!) : this.findContext(statement, activate);
    if (!context) return false;

    const identifier = toIdentifier(participant);
    const variable = needsVariable
      ? file.declare(`${identifier}Participant`)
      : registration.variable;
    const read = (name: Setting): string | undefined => {
      const last = assignments.findLast((one) => one.name === name);
      if (!last) return undefined;
      // Where it can, the view stands without the participant, which will be deleted one day.
      const { right } = last.node;
      const isShort = name === 'iconPath' ? !/\n/.test(right.getText()) : isName(this.plan, right);
      return isShort && last.node.parent === last.statement
        ? right.getText()
        : `${variable}.${name}`;
    };
    const names: Names = {
      context,
      handler:
        read('requestHandler') ??
        (isName(this.plan, handler) ? handler.getText() : `${variable}.requestHandler`),
      icon: read('iconPath'),
      followupProvider: read('followupProvider'),
      import: (name, from) => file.import(name, from),
    };
    const view = wanted.view ? writeView(participant, names, library) : [];
    if (wanted.view && shared.has('chatViews')) {
      view[0] = `${shared.use('chatViews', file)}.${identifier} = ${view[0]}`;
    }
    const tool = wanted.tool
      ? writeTool(participant, names, library, file.declare(`${identifier}Tool`))
      : [];
    const lines = [...view, ...tool];

    if (needsVariable && isReturned) {
      file.replace(statement.getStart(), call.getStart(), `const ${variable} = `);
      file.addAfter(statement, [...lines, `return ${variable};`]);
      return true;
    }
    if (needsVariable) {
      const type = file.isTypeScript ? `: ${file.importType('ChatParticipant')}` : '';
      const isAlone = call.parent === statement;
      if (!isAlone) file.addBefore(statement, [`let ${variable}${type};`]);
      file.replace(call.getStart(), call.getStart(), `${isAlone ? 'const ' : ''}${variable} = `);
    }
    if (isEarly) file.addAtStart(activate!.body, lines);
    else if (isReturned) file.addBefore(statement, lines);
    else file.addAfter(assignments.at(-1)?.statement ?? statement, lines);
    return true;
  }

  private findContext(statement: TS.Node, activate: Activate | undefined): string | undefined {
    const { project, shared } = this.plan;
    const found = findContextInScope(project, statement);
    if (found || !activate) return found;
    const name = this.nameContext(activate);
    if (project.ts.findAncestor(statement, project.ts.isFunctionLike) === activate) return name;

    if (!this.isContextShared) {
      const file = this.plan.edit(activate);
      const line = `${shared.use('activation', file)}.context = ${name};`;
      if (!activate.getText().includes(line)) file.addAtStart(activate.body, [line]);
      this.isContextShared = true;
    }
    return `${shared.use('activation', this.plan.edit(statement))}.context`;
  }

  private nameContext(activate: Activate): string {
    const { plan, contexts } = this;
    if (!contexts.has(activate)) {
      contexts.set(activate, nameContext(plan.project, plan.edit(activate), activate));
    }
    return contexts.get(activate)!;
  }
}

/** Whether an expression only names something, such as `this.handler`, so that it can be repeated. */
function isName(plan: Plan, node: TS.Expression): boolean {
  const { ts } = plan.project;
  if (ts.isPropertyAccessExpression(node)) return isName(plan, node.expression);
  return ts.isIdentifier(node) || node.kind === ts.SyntaxKind.ThisKeyword;
}

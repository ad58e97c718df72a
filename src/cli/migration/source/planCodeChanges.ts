// The steps and notes for the author's code. Nothing here writes to it.
import { toIdentifier } from '../code';
import { describeGeneralSteps } from '../generalSteps';
import type { Migration, Step } from '../Migration';
import { EntryPoints } from './EntryPoints';
import type { Registration } from './findRegistration';
import { Plan } from './Plan';
import { isAssignment, type Project } from './Project';
import { redirectChatCalls } from './redirectChatCalls';
import { addSourceNotes } from './sourceNotes';

/** @param registrations One for each participant, where it was found. */
export function planCodeChanges(
  migration: Migration,
  project: Project,
  registrations: readonly (Registration | undefined)[],
): { steps: Step[]; notes: string[] } {
  const { participants, options } = migration;
  const main = registrations.find(Boolean)?.call ?? project.findCalls('createChatParticipant')[0];
  const plan = new Plan(migration, project, main ?? project.files[0]!);
  // First, since it decides whether other files need the views.
  redirectChatCalls(plan);

  const entryPoints = new EntryPoints(plan);
  const general: Step[] = [];
  const added: Registration[] = [];
  for (const [index, participant] of participants.entries()) {
    const registration = registrations[index];
    const view = project
      .findCalls('registerChatView')
      .find((call) => project.evaluate(call.arguments[1]) === participant.viewId);
    const hasTool = project.findCalls('defineParticipantTool').some(({ arguments: [given] }) => {
      const name = project.getProperty(given && project.resolve(given), 'name');
      return project.evaluate(name) === participant.tool.name;
    });
    if (view && plan.shared.has('chatViews')) {
      const target = `.${toIdentifier(participant)}`;
      const isShared =
        isAssignment(project.ts, view.parent) && view.parent.left.getText().endsWith(target);
      const file = plan.edit(view);
      if (!isShared) {
        file.replace(
          view.getStart(),
          view.getStart(),
          `${plan.shared.use('chatViews', file)}${target} = `,
        );
      }
    }

    const wanted = { view: options.view && !view, tool: options.tool && !hasTool };
    const isWanted = wanted.view || wanted.tool;
    if (isWanted && !(registration && entryPoints.add(participant, registration, wanted))) {
      const shared = plan.shared.has('chatViews') ? plan.shared.path : undefined;
      general.push(...describeGeneralSteps(migration, participant, wanted, shared));
    } else if (registration) {
      if (isWanted) added.push(registration);
      replaceCreation(plan, registration);
    }
  }
  addSourceNotes(plan, added);
  // The general steps come last, as they would move the lines that the others name.
  return { steps: [...plan.listSteps(), ...general], notes: [...new Set(plan.notes)] };
}

/** VS Code's function is missing in some editors, or throws, and `activate` would end there. */
function replaceCreation(plan: Plan, { call }: Registration): void {
  const { project, migration } = plan;
  const { expression: callee } = call;
  const isVSCodes =
    project.ts.isPropertyAccessExpression(callee) && project.getName(callee.expression) === 'chat';
  if (!isVSCodes) return;
  const file = plan.edit(call);
  const name = file.import('createChatParticipant', migration.library);
  file.replace(call.getStart(), call.arguments.pos, `${name}(`);
}

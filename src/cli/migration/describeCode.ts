// The lines that an author adds to `activate`, in the names that their code already uses.
import type { Participant } from './participants';
import { findRegistration, type Registration, type Source } from './sources';

interface Parts {
  view: boolean;
  tool: boolean;
  /** Whether the author's code will call the view's `ask`, and so needs it in a variable. */
  asksInView: boolean;
}

/** A JavaScript string literal. */
export const quote = (text: string): string =>
  `'${JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;

export const getVariableName = ({ name }: Participant, suffix: 'View' | 'Tool'): string =>
  name.replace(/-+(.?)/g, (_all, next: string) => next.toUpperCase()).replace(/^\d/, '_$&') +
  suffix;

export function describeCode(
  participants: readonly Participant[],
  sources: readonly Source[],
  wanted: Parts,
): string {
  const isCalled = (call: string, name: string) =>
    sources.some(
      ({ text }) =>
        text.includes(`${call}(`) && [`'${name}'`, `"${name}"`].some((id) => text.includes(id)),
    );
  const sections = participants.flatMap((participant) => {
    const parts = {
      ...wanted,
      view: wanted.view && !isCalled('registerChatView', participant.viewId),
      tool: wanted.tool && !isCalled('defineParticipantTool', participant.tool.name),
    };
    if (!parts.view && !parts.tool) return [];
    const registration = findRegistration(participant, sources, participants.length === 1);
    return [{ participant, parts, registration }];
  });

  const imported = new Set<string>();
  return sections
    .flatMap(({ participant, parts, registration }) => {
      const file = registration?.source.path ?? 'the file that has activate';
      const imports = listImports(parts, registration?.source).filter(
        (line) => !imported.has(file + line) && imported.add(file + line),
      );
      const where = registration
        ? `to the end of the function that creates @${participant.name} (${registration.place})`
        : `to activate, for @${participant.name}`;
      const isNamed = registration?.handler ?? registration?.variable;
      return [
        ...(imports.length ? [`Add to the top of ${file}:`, indent(imports)] : []),
        `Add ${where}${isNamed ? '' : ", with the participant's handler as `handler`"}:`,
        indent(listStatements(participant, parts, registration)),
      ];
    })
    .join('\n\n');
}

const indent = (lines: readonly string[]): string => lines.map((line) => `    ${line}`).join('\n');

function listImports({ view, tool }: Parts, source?: Source): string[] {
  const isCommonJs = source && /\.c?js$/.test(source.path) && !/^import\b/m.test(source.text);
  const toLine = (names: string, from: string) =>
    isCommonJs ? `const { ${names} } = require('${from}');` : `import { ${names} } from '${from}';`;
  return [
    ...(tool ? [toLine('defineParticipantTool, registerTools', 'chat-turn-machine')] : []),
    ...(view ? [toLine('registerChatView', 'chat-turn-machine/view')] : []),
  ];
}

function listStatements(
  participant: Participant,
  parts: Parts,
  registration: Registration | undefined,
): string[] {
  const { id, viewId, tool, commands } = participant;
  const { variable, source, context = 'context' } = registration ?? {};
  const text = source?.text ?? '';
  const handler = registration?.handler ?? (variable ? `${variable}.requestHandler` : 'handler');
  const followups = `${variable}.followupProvider`;
  const shared = [
    handler === 'handler' ? '  handler,' : `  handler: ${handler},`,
    // Many handlers pick their own turns from the history by this id.
    `  participant: ${quote(id)},`,
    ...(text.includes(followups) ? [`  followupProvider: ${followups},`] : []),
  ];
  const listedCommands = commands.map(
    ({ name, description }) =>
      `    { name: ${quote(name)}${description ? `, description: ${quote(description)}` : ''} },`,
  );
  const toolVariable = getVariableName(participant, 'Tool');
  const assignment = parts.asksInView ? `const ${getVariableName(participant, 'View')} = ` : '';
  const forView = [
    `${assignment}registerChatView(${context}, ${quote(viewId)}, {`,
    ...shared,
    '});',
  ];
  const forTool = [
    `const ${toolVariable} = defineParticipantTool({`,
    `  name: ${quote(tool.name)},`,
    `  title: ${quote(tool.title)},`,
    `  description: ${quote(tool.description)},`,
    ...(commands.length ? ['  commands: [', ...listedCommands, '  ],'] : []),
    ...shared,
    `  store: ${context}.workspaceState,`,
    '});',
    `${context}.subscriptions.push(registerTools([${toolVariable}]));`,
  ];
  return [...(parts.view ? forView : []), ...(parts.tool ? forTool : [])];
}

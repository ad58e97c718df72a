// The places that open VS Code's chat with a participant's @name, which will no longer reach it.
import type * as TS from 'typescript';
import { quote, toIdentifier, toObject } from '../code';
import { getSkillName } from '../promptFiles';
import type { Plan } from './Plan';
import { getKey } from './Project';
import { readQuery, writeString, type Query } from './readQuery';

/** The commands that take a query, and those that give the chat the focus before one is sent. */
export const MENTIONS_COMMAND =
  /\bworkbench\.(action\.(chat\.(open([Aa]sk|[Ee]dit|[Aa]gent)?|newChat|sendToNewChat|submit|focusInput)|quickchat\.toggle|openQuickChat)|panel\.chat\.view\.copilot\.focus)(?![\w.])/;

/** The options that a view has a match for, or no need of. */
const KNOWN_OPTIONS = /^(query|inputValue|isPartialQuery|attachFiles|mode|blockOnResponse)$/;

interface Opener {
  call: TS.CallExpression;
  id: string;
  options?: TS.ObjectLiteralExpression;
  query: Query | 'unknown' | 'other' | 'none';
}

export function redirectChatCalls(plan: Plan): void {
  const { project, migration } = plan;
  const openers = project
    .findCalls('executeCommand')
    .flatMap((call) => readOpener(plan, call) ?? []);
  const replaced = new Set<Opener>();
  for (const [index, opener] of openers.entries()) {
    const { call, query } = opener;
    if (typeof query === 'object' && migration.options.view) {
      // Such as a call that opens the chat, or clears it, for the query that follows.
      const before = openers.slice(0, index);
      const lead = before.slice(before.findLastIndex((one) => !leadsTo(plan, one, call)) + 1);
      for (const one of lead) replaced.add(one);
      redirectToView(plan, opener, query, lead);
    } else if (typeof query === 'object' && migration.options.tool && migration.options.agent) {
      redirectToAgent(plan, opener, query);
    } else if (query === 'unknown' && migration.options.view && hasMention(plan)) {
      const file = plan.edit(call);
      file.replace(call.getStart(), call.arguments.pos, `${plan.shared.use('openChat', file)}(`);
    } else {
      continue;
    }
    replaced.add(opener);
  }

  const left = openers.filter((one) => !replaced.has(one) && one.query !== 'other');
  for (const node of [...left.map(({ call }) => call), ...findCommandLinks(plan)]) {
    plan.note(
      node,
      "opens VS Code's chat. If that is for your participant, " +
        (migration.options.view
          ? 'call ask(prompt, { command }) or show({ draft }) of what registerChatView returns.'
          : 'pass its agent as "mode", in place of the @name.'),
    );
  }
}

function readOpener({ project, migration }: Plan, call: TS.CallExpression): Opener | undefined {
  const { ts } = project;
  const id = project.evaluate(call.arguments[0]) ?? '';
  if (MENTIONS_COMMAND.exec(id)?.[0] !== id) return undefined;
  const given = call.arguments[1] && project.unwrap(call.arguments[1]);
  if (!given) return { call, id, query: 'none' };
  if (!ts.isObjectLiteralExpression(given)) {
    return { call, id, query: readQuery(project, given, migration.participants) };
  }
  if (!given.properties.every(getKey)) return { call, id, query: 'unknown' };
  const text = project.getProperty(given, 'query') ?? project.getProperty(given, 'inputValue');
  const query = text ? readQuery(project, text, migration.participants) : 'none';
  const partial = project.getProperty(given, 'isPartialQuery')?.getText() ?? 'false';
  const isKnown = typeof query !== 'object' || /^(true|false)$/.test(partial);
  return { call, id, options: given, query: isKnown ? query : 'unknown' };
}

function redirectToView(plan: Plan, opener: Opener, query: Query, lead: readonly Opener[]): void {
  const { project } = plan;
  const { call, options } = opener;
  const file = plan.edit(call);
  const getOption = (name: string) => project.getProperty(options, name)?.getText();
  const view = `${plan.shared.use('chatViews', file)}.${toIdentifier(query.participant)}`;
  const text = writeString(project, query.prompt);
  const command = query.command && quote(query.command);
  const attachments = getOption('attachFiles');
  const newChat = [opener, ...lead].some(({ id }) => /newChat$/i.test(id)) && 'true';
  for (const one of lead) file.remove(getStatement(plan, one.call)!);
  for (const key of options?.properties.map(getKey) ?? []) {
    if (!KNOWN_OPTIONS.test(key!)) plan.note(call, `passes ${key}, which a view doesn't take.`);
  }

  // An empty question would be sent to a model, and billed.
  if (getOption('isPartialQuery') === 'true' || (!query.prompt.length && !command)) {
    const draft = query.prompt.length > 0 && text;
    const given = toObject({ draft, command, attachments, newChat });
    return file.replace(call.getStart(), call.end, `${view}.show(${given})`);
  }
  const ask = `${view}.ask(${[text, toObject({ command, attachments })].filter(Boolean).join(', ')})`;
  const callback = `${/\bawait\b/.test(ask) ? 'async ' : ''}() => ${ask}`;
  const code = newChat ? `${view}.show({ newChat: true }).then(${callback})` : ask;
  // The command returned at once, but `ask` waits for the answer, which a handler must not do.
  const statement = getOption('blockOnResponse') === 'true' ? undefined : getStatement(plan, call);
  file.replace((statement ?? call).getStart(), call.end, statement ? `void ${code}` : code);
}

function redirectToAgent(plan: Plan, { call, options }: Opener, query: Query): void {
  const { project } = plan;
  const { participant, command, prompt } = query;
  const skill = command ? [`/${getSkillName(participant, command)} `] : [];
  const getOption = (name: string) => project.getProperty(options, name)?.getText();
  const given = toObject({
    mode: quote(participant.tool.title),
    query: writeString(project, [...skill, ...prompt]),
    isPartialQuery: getOption('isPartialQuery'),
    attachFiles: getOption('attachFiles'),
  });
  plan.edit(call).replace(call.arguments.pos, call.end, `'workbench.action.chat.open', ${given})`);
}

/** The statement that is only this call, awaited or not, in a block. */
function getStatement({ project: { ts } }: Plan, call: TS.Node): TS.Statement | undefined {
  const { parent } =
    ts.isAwaitExpression(call.parent) || ts.isVoidExpression(call.parent) ? call.parent : call;
  return ts.isExpressionStatement(parent) && 'statements' in parent.parent ? parent : undefined;
}

function leadsTo(plan: Plan, { call, id }: Opener, next: TS.Node): boolean {
  const block = plan.project.ts.findAncestor(next, (node) => 'statements' in node);
  const isBare = call.arguments.length === 1 && !id.endsWith('submit');
  return isBare && getStatement(plan, call)?.parent === block;
}

/** Whether any string starts with a participant's @name, or with an @ that a name is added to. */
function hasMention({ project, migration }: Plan): boolean {
  const { ts } = project;
  const mentions = ['@', ...migration.participants.map(({ name }) => `@${name.toLowerCase()}`)];
  return project
    .findAll((node) => ts.isStringLiteralLike(node) || ts.isTemplateHead(node))
    .some(({ text }) => mentions.includes(text.trim().split(/\s/)[0]!.toLowerCase()));
}

/** A `command:` link, or the `command` of a code lens, a tree item or a status bar item. */
function findCommandLinks({ project }: Plan): TS.Node[] {
  const { ts } = project;
  const links = project
    .findAll((node) => ts.isStringLiteralLike(node) || ts.isTemplateLiteralToken(node))
    .filter(({ text }) => text.includes('command:workbench.') && MENTIONS_COMMAND.test(text));
  const commands = [
    ...project
      .findAll(ts.isObjectLiteralExpression)
      .map((one) => project.getProperty(one, 'command')),
    ...project.findAssignments('command').map(({ right }) => right),
  ];
  return [
    ...links,
    ...commands
      .filter((one) => one !== undefined)
      .filter((one) => MENTIONS_COMMAND.test(project.evaluate(one) ?? '')),
  ];
}

/**
 * Replies for the harness's model. It knows no name beforehand: it does what the agent's and the
 * skill's instructions and the tool's results say, so it fails if one of them does not reach it.
 */
export function relay({ items, system, tools }) {
  const asked = items.findLastIndex(
    ({ role, text }) => role === 'user' && text && !text.startsWith('<skill-context'),
  );
  const turn = items.slice(asked);
  const message = turn[0].text.replace(/<(\w+)>[^]*?<\/\1>/g, '').trim();
  const [, skill, rest] = /^\/(\S+)\s*(.*)/.exec(message) ?? [];
  const skillText = turn.find(({ text }) => text?.startsWith('<skill-context'))?.text;
  // There is no such tool if every skill runs only on request.
  const skills = tools.find(({ name }) => name === 'skill')?.description ?? '';
  const isAgent = system.includes('<agent_instructions>');
  // Under the agent it loads no skill, as a real model need not.
  if (!isAgent && !skillText && skills.includes(`<name>${skill}</name>`)) {
    return { call: 'skill', input: { skill } };
  }

  const instructions = skillText ?? system.split('<agent_instructions>')[1];
  const [, call] = /the tool `([\w-]+)`/.exec(instructions);
  const findResults = (some) =>
    some
      .filter((item) => item.call === call)
      .map(({ id }) => some.find((item) => 'result' in item && item.id === id).result);
  const pages = findResults(turn);
  if (!pages.length) {
    const rule = instructions.split('\n').find((line) => skill && line.includes(`\`/${skill}\``));
    const [, command] = /`command` (?:set )?to `(\w+)`/.exec(skillText ?? rule) ?? [];
    const [, conversation] = /pass conversation "(\w+)"/.exec(findResults(items).at(-1)) ?? [];
    return { call, input: { question: rest ?? message, command, conversation } };
  }
  const [, question, conversation] =
    /again with question "(\w+)" and conversation "([\w:]+)"/.exec(pages.at(-1)) ?? [];
  if (conversation) return { call, input: { question, conversation } };
  return pages.map((page) => page.replace(/\n\n\[[^\n]*\]$/, '')).join('');
}

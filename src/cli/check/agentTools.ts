import { parse } from 'yaml';
import { getReferenceName, type DeclaredTool } from '../declaredTools';

/** The tools and sets that VS Code and Copilot give an agent, by names that have no prefix. */
const BUILT_IN = new Set(
  `* agent browser custom-agent edit execute read search shell todo vscode web
  ask_user bash create glob grep powershell skill sql task view web_fetch web_search write
  changes codebase editfiles editnotebook extensions fetch filesearch findtestfiles githubrepo memory
  new opensimplebrowser problems readfile runcommands runinterminal runnotebooks runsubagent runtasks
  runtests searchresults terminallastcommand terminalselection testfailure textsearch think todos
  usages vscodeapi`.split(/\s+/),
);

interface Contributed {
  /** `publisher.name`, which may prefix a tool's name. */
  id: string;
  tools: readonly DeclaredTool[];
  toolSets: readonly string[];
}

/** A line for each tool in an agent's header that would match nothing, which VS Code ignores. */
export function checkAgentTools(path: string, text: string, contributed: Contributed): string[] {
  const { id, tools, toolSets } = contributed;
  let names: string[];
  try {
    names = listTools(text);
  } catch {
    return [`The "tools" in the header of ${path} are not valid YAML.`];
  }
  return names.flatMap((listed) => {
    const isPrefixed = listed.toLowerCase().startsWith(`${id.toLowerCase()}/`);
    const name = isPrefixed ? listed.slice(id.length + 1) : listed;
    if (name === '*' || [...tools.map(getReferenceName), ...toolSets].includes(name)) return [];
    const tool = tools.find((one) => one.name === name);
    if (tool) {
      return `${path} names the tool "${listed}", which agents know only as "${getReferenceName(tool)}".`;
    }
    // With another prefix, it belongs to a built-in set, an MCP server or another extension.
    if (!isPrefixed && (name.includes('/') || BUILT_IN.has(name.toLowerCase()))) return [];
    return `${path} names the tool "${listed}", which the extension does not contribute.`;
  });
}

function listTools(text: string): string[] {
  const [, header = ''] = /^\s*---[ \t]*\r?\n([^]*?)(?<=\n)---/.exec(text) ?? [];
  // VS Code takes a header that YAML refuses, such as one with a colon in its description. So only
  // the field `tools` is parsed: its own line, and those that go on from it.
  const [field = ''] = /^tools[ \t]*:.*(\r?\n(?![\w"']).*)*/m.exec(header) ?? [];
  const { tools } = (parse(field, { logLevel: 'error' }) ?? {}) as { tools?: unknown };
  const names: unknown[] = Array.isArray(tools) ? tools : String(tools ?? '').split(',');
  return names.map((name) => String(name).trim()).filter(Boolean);
}

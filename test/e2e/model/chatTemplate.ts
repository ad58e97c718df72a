import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { installModel, OWN_TEMPLATE } from './install';

const END_OF_RESPONSE = String.raw`{{- content.lstrip("\n") + "<|im_end|>\n" -}}`;

/** What to replace in SmolLM3's own template, and with what. */
const CHANGES = [
  // It leaves earlier calls out. The server then passes them on as text, and the model repeats them.
  [
    END_OF_RESPONSE,
    String.raw`{{- content.lstrip("\n") -}}
    {%- for call in message.tool_calls or [] -%}
      {{- "" if loop.first else "\n" -}}
      {{- '<tool_call>\n{"name": "' + call.function.name + '", "arguments": ' -}}
      {{- (call.function.arguments | tojson) + "}\n</tool_call>" -}}
    {%- endfor -%}
    {{- "<|im_end|>\n" -}}`,
  ],
  // Reasoning would take minutes for each request.
  ['{%- if enable_thinking -%}', '{%- if false -%}'],
  // With today's date in the prompt, the results would differ from day to day.
  ['strftime_now("%d %B %Y")', '"01 January 2026"'],
];

/** The Jinja template that turns a request into this model's prompt. */
export function getChatTemplate(model) {
  const own = join(dirname(installModel(model)), OWN_TEMPLATE);
  if (!existsSync(own)) return readFileSync(join(__dirname, 'smollm2.jinja'), 'utf8');
  return CHANGES.reduce(
    (template, [before, after]) => {
      if (!template.includes(before)) throw new Error(`${own} no longer has ${before}`);
      return template.replace(before, () => after);
    },
    readFileSync(own, 'utf8'),
  );
}

import vscode = require('vscode');
import { isObject } from '../util/json';
import { escapeMarkdown } from '../util/markdown';
import { check, type Rule } from '../util/rules';
import { defineState, type CustomState, type StateInput } from './defineState';

type Models =
  vscode.LanguageModelChat | readonly (vscode.LanguageModelChat | undefined)[] | undefined;

const MODELS: Rule = [
  (it) => typeof it === 'function' || Array.isArray(it) || (isObject(it) && 'sendRequest' in it),
  'an array of models, or a function',
];

/**
 * A state that gives the turn to the next model when one fails for good. Finished calls keep their
 * results. A response that was filtered, or a model that the user may not use, still fails the turn.
 *
 * @param models The models to try in order, or a function that finds one or several.
 * @example
 * const states = [fallBackTo(() => vscode.lm.selectChatModels({ family: 'gpt-4o' }))];
 */
export function fallBackTo(
  models: (Models & object) | ((input: StateInput) => Models | PromiseLike<Models>),
  { name = 'fallBackTo' }: { name?: string } = {},
): CustomState<'request'> {
  check('fallBackTo: "models"', models, MODELS);
  const identify = ({ vendor, id }: vscode.LanguageModelChat): string => `${vendor}/${id}`;

  return defineState({
    name,
    before: 'failed',
    redirects: ['request'],
    initialData: [] as string[],
    when: ({ fault }) => fault?.kind !== 'filtered' && fault?.kind !== 'permission',
    async run(input) {
      const { turn } = input;
      // Its data outlives the turn, but each turn starts with all the models again.
      const hasFallenBack = turn.decisions.some(({ state, model }) => state === name && model);
      const failed = [...(hasFallenBack ? turn.data : []), identify(turn.model)];
      const found = typeof models === 'function' ? await models(input) : models;
      const model = [found].flat().find((one) => one && !failed.includes(identify(one)));
      if (!model) return { note: `"${name}" found no model that had not been tried.` };

      const [from, to] = [turn.model.name ?? turn.model.id, model.name ?? model.id];
      const note = `${from} failed, so ${to} goes on.`;
      const notice = vscode.l10n.t('{0} failed, so {1} goes on.', from, to);
      // The turn may swap this model for another, so it counts as tried from now on.
      const data = [...failed, identify(model)];
      return { model, goto: 'request', say: `*${escapeMarkdown(notice)}*`, note, data };
    },
  });
}

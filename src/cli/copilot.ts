import * as v from 'valibot';

export const EXTENSION_DEPENDENCIES = v.optional(v.array(v.string()), []);

/** What to tell an author whose extension cannot be activated without Copilot. */
export const describeCopilotDependencies = (dependencies: readonly string[]): string[] =>
  dependencies
    .filter((id) => /^github\.copilot(-chat)?$/i.test(id))
    .map(
      (id) =>
        `Remove "${id}" from extensionDependencies in package.json. With it, the extension does ` +
        'not start where Copilot is missing or disabled, even if the user has another model.',
    );

// What package.json shows that the author should decide.
import { readdirSync, readFileSync } from 'node:fs';
import * as v from 'valibot';
import { describeCopilotDependencies, EXTENSION_DEPENDENCIES } from '../copilot';
import { findInstalled } from '../typeScript';
import type { PackageJson } from '../PackageJson';
import type { Migration } from './Migration';
import { MENTIONS_COMMAND } from './source/redirectChatCalls';

const NAME = 'chat-turn-machine';
const DEPENDENCIES = v.optional(v.record(v.string(), v.string()), {});
const BUNDLER =
  /^(esbuild|webpack|rollup|rolldown|vite|tsup|tsdown|parcel|@vercel\/ncc|@rspack\/core)$/;
/** The oldest VS Code that this library runs on is 1.100. */
const LEAST_MINOR = 100;

/** The name under which the extension depends on this library, which may be the original's. */
export function findLibrary(manifest: PackageJson): string {
  const all = {
    ...manifest.get(['dependencies'], DEPENDENCIES),
    ...manifest.get(['devDependencies'], DEPENDENCIES),
  };
  if (NAME in all) return NAME;
  const alias = Object.keys(all).find((name) => {
    const path = findInstalled(manifest.folder, `${name}/package.json`);
    return path
      ? readFileSync(path, 'utf8').includes(`"name": "${NAME}"`)
      : all[name]!.includes(NAME);
  });
  return alias ?? NAME;
}

export const listManifestNotes = (migration: Migration): string[] =>
  [
    checkInstall,
    checkEngine,
    checkCopilot,
    checkChatLinks,
    checkProposals,
    checkTranslations,
    checkAgentsWindow,
  ].flatMap((check) => check(migration));

function checkInstall({ manifest, library }: Migration): string[] {
  const shipped = manifest.get(['dependencies'], DEPENDENCIES);
  const others = manifest.get(['devDependencies'], DEPENDENCIES);
  if (!(library in shipped || library in others)) {
    return [
      `Add this library to package.json: run "npm install" on its tarball, with --save-dev if you bundle.`,
    ];
  }
  const bundles = Object.keys(others).some((name) => BUNDLER.test(name));
  if (bundles && /^file:|\.tgz$/.test(shipped[library] ?? '')) {
    return [
      `If you bundle ${library}, move it to devDependencies. In dependencies, vsce packs it a second ` +
        'time, or fails with ELSPROBLEMS when it runs in another folder.',
    ];
  }
  return bundles || shipped[library]
    ? []
    : [`Unless you bundle ${library}, move it to dependencies, or vsce leaves it out.`];
}

function checkEngine({ manifest }: Migration): string[] {
  const range = manifest.get(['engines', 'vscode'], v.optional(v.string(), ''));
  const [, minor] = /\b1\.(\d+)/.exec(range) ?? [];
  return Number(minor) < LEAST_MINOR
    ? [`Raise engines.vscode, and @types/vscode, to 1.${LEAST_MINOR}, which this library needs.`]
    : [];
}

const checkCopilot = ({ manifest }: Migration): string[] =>
  describeCopilotDependencies(manifest.get(['extensionDependencies'], EXTENSION_DEPENDENCIES));

/** Such as a keybinding, or a link in a walkthrough or a welcome view. */
function checkChatLinks({ manifest }: Migration): string[] {
  const hasLink = (value: unknown): boolean => {
    if (typeof value === 'object') return Object.values(value ?? {}).some(hasLink);
    return typeof value === 'string' && MENTIONS_COMMAND.test(value);
  };
  return Object.entries(manifest.get(['contributes'], v.record(v.string(), v.unknown())))
    .filter(([, value]) => hasLink(value))
    .map(
      ([key]) =>
        `In package.json, contributes.${key} opens VS Code's chat. If that is for your participant, ` +
        "name a command of your own there, which calls the view's ask or show.",
    );
}

function checkProposals({ manifest }: Migration): string[] {
  return manifest
    .get(['enabledApiProposals'], v.optional(v.array(v.string()), []))
    .filter((name) => /^(chat|defaultChat)Participant/.test(name))
    .map(
      (name) =>
        `Check what the handler uses of the proposal ${name}. The view and the tool give it only the stable API.`,
    );
}

function checkTranslations({ manifest, participants, options }: Migration): string[] {
  const texts = participants.flatMap((one) => [
    one.title,
    ...[one, ...one.commands].flatMap((each) => [each.description, each.sampleRequest]),
  ]);
  const isTranslated = readdirSync(manifest.folder).some((name) =>
    /^package\.nls\..+\.json$/.test(name),
  );
  return options.view && isTranslated && texts.some((text) => text?.isLocalized)
    ? [
        "The view's texts go through l10n.t. Copy their translations from package.nls.*.json to your l10n bundles.",
      ]
    : [];
}

/** It is advised and not written, since it lets all of the extension's code run in that window. */
function checkAgentsWindow({ manifest, options }: Migration): string[] {
  return options.tool && manifest.get(['capabilities', 'agentsWindow'], v.unknown()) === undefined
    ? [
        "VS Code's Agents window disables the extension, and so its tool. If it works with no editor " +
          'open, add "capabilities": { "agentsWindow": { "supported": true } } to package.json.',
      ]
    : [];
}

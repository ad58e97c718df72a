import type { PackageJson } from '../PackageJson';
import type { Participant } from './participants';

export interface MigrateOptions {
  dryRun?: boolean;
  view: boolean;
  tool: boolean;
  agent: boolean;
  skills: boolean;
}

/** What each part of `migrate` works from. */
export interface Migration {
  manifest: PackageJson;
  participants: readonly Participant[];
  options: MigrateOptions;
  /** The name under which the extension imports this library. */
  library: string;
  /** The top folders of the agents and skills, which must get into the VSIX. */
  folders: readonly string[];
}

/** Something for the author to do, with the code to paste or the command to run. */
export interface Step {
  text: string;
  code?: string;
}

import type * as TS from 'typescript';
import type { Migration, Step } from '../Migration';
import { EditedFile } from './EditedFile';
import type { Project } from './Project';
import { SharedModule } from './SharedModule';

/** Collects what the author will be asked to change in their code. */
export class Plan {
  readonly notes: string[] = [];
  readonly shared: SharedModule;
  private readonly files = new Map<TS.SourceFile, EditedFile>();

  /** @param main A node in the file that a new one should lie beside. */
  constructor(
    readonly migration: Migration,
    readonly project: Project,
    main: TS.Node,
  ) {
    this.shared = new SharedModule(migration, this.edit(main));
  }

  /** The file that holds a node. */
  edit(node: TS.Node): EditedFile {
    const source = node.getSourceFile();
    if (!this.files.has(source)) this.files.set(source, new EditedFile(this.project, source));
    return this.files.get(source)!;
  }

  /** @param text What the code there does, which follows its file and line. */
  note(node: TS.Node, text: string): void {
    this.notes.push(`${this.project.getPlace(node)} ${text}`);
  }

  listSteps(): Step[] {
    const edits = [...this.files.values()].flatMap((file) => file.listSteps());
    return [...this.shared.listSteps(), ...edits];
  }
}

import { format, validate, type OutputUnit, type Schema } from '@cfworker/json-schema';
import type * as Re2 from 're2js';
import { asList, asObject } from '../../providers/schemaRefs';
import { isObject } from '../../util/json';
import { normalizeSchema, type NormalizedSchema } from './normalize';

/** A step is one schema applied to one value. They are counted so that results don't depend on load. */
const MAX_STEPS = 300_000;
/** Stops work that steps measure badly, such as counting the characters of a huge text many times. */
const MAX_MS = 5000;
/** `uniqueItems` compares every pair, so in a list longer than this the comparisons are counted. */
const LONG_LIST = 100;

type Matcher = (text: string) => boolean;

/**
 * Runs `@cfworker/json-schema` so that no schema can freeze the extension host: patterns are matched
 * by RE2, in linear time, and all other work is counted. The library has a hook for neither, so
 * patterns become custom formats, and steps are counted by a getter on each schema.
 */
export class SchemaValidator {
  readonly schema: NormalizedSchema;
  /** The patterns and references that were met since `reset`, and could not be checked. */
  readonly skipped = new Set<string>();
  private readonly formats: Record<string, Matcher> = {};
  private readonly patternFields = new Map<Schema, [Matcher, unknown][]>();
  private readonly hasUniqueItems: boolean;
  private skippedHolds = true;
  private stepsLeft = 0;
  private deadline = 0;

  /** @param trusted The schema is the author's own, so it gets more steps and JavaScript's patterns. */
  constructor(
    json: string,
    readonly trusted: boolean,
  ) {
    this.schema = normalizeSchema(json);
    this.hasUniqueItems = this.schema.nodes.some((node) => node.uniqueItems);
    for (const node of this.schema.nodes) this.instrument(node);
  }

  /** Starts the budget that all validations of one input share. */
  reset(): void {
    this.stepsLeft = this.trusted ? MAX_STEPS * 10 : MAX_STEPS;
    this.deadline = Date.now() + MAX_MS;
    this.skipped.clear();
  }

  /** The library's errors. It throws when the budget is spent, or the value is too deep. */
  validate(value: unknown): OutputUnit[] {
    const errors = this.run(value, true);
    // Under `not` or `oneOf`, to assume that a skipped part holds can itself cause the error.
    return errors.length && this.skipped.size && !this.run(value, false).length ? [] : errors;
  }

  private run(value: unknown, skippedHolds: boolean): OutputUnit[] {
    this.skippedHolds = skippedHolds;
    if (this.patternFields.size) this.matchFieldNames(value);
    const instance = this.hasUniqueItems ? this.countComparisons(value) : value;
    // The table is shared by all users of the library, and nothing else runs until it is restored.
    Object.assign(format, this.formats);
    try {
      return validate(instance, this.schema.root, '2020-12', this.schema.lookup, false).errors;
    } finally {
      for (const name in this.formats) delete format[name];
    }
  }

  private instrument(node: Schema): void {
    const { type, pattern, patternProperties, __absolute_ref__: ref } = node;
    const size = asList(node.enum).length / 5 + Object.keys(asObject(node.properties)).length;
    const steps = 1 + (size + asList(node.required).length) / 10;
    Object.defineProperty(node, 'type', { get: () => (this.spend(steps), type) });

    node.pattern = undefined;
    if (typeof pattern === 'string') {
      node.format = `pattern ${pattern}`;
      this.formats[node.format] ??= this.createMatcher(pattern);
    }
    if (patternProperties) {
      const fields = Object.entries(patternProperties);
      this.patternFields.set(
        node,
        fields.map(([source, field]) => [this.createMatcher(source), field]),
      );
    }
    if (ref && !(ref in this.schema.lookup)) {
      Object.defineProperty(this.schema.lookup, ref, {
        get: () => this.skip(`the $ref ${node.$ref}`),
      });
    }
  }

  private createMatcher(source: string): Matcher {
    let matcher: Matcher | undefined;
    return (text) => (matcher ??= this.compile(source))(text);
  }

  private compile(source: string): Matcher {
    this.spend(1000 + source.length);
    // Loaded here, as it is large and few schemas have a pattern.
    // eslint-disable-next-line @typescript-eslint/no-require-imports
    const { RE2JS } = require('re2js') as typeof Re2;
    try {
      const regex = RE2JS.compile(RE2JS.translateRegExp(source));
      return (text) => (this.spend((text.length * regex.programSize()) / 100), regex.test(text));
    } catch {
      // RE2 has no lookaround and no back references.
    }
    try {
      const regex = this.trusted && new RegExp(source, 'u');
      if (regex) return (text) => regex.test(text);
    } catch {
      // It is not a valid pattern.
    }
    return () => this.skip(`the pattern ${source}`);
  }

  /** Replaces each pattern of `patternProperties` by a list of the value's names that match it. */
  private matchFieldNames(value: unknown): void {
    const names = new Set<string>();
    JSON.stringify(value, function (this: unknown, name, item: unknown) {
      if (isObject(this)) names.add(name);
      return item;
    });
    for (const [node, fields] of this.patternFields) {
      const entries = fields.map(([matches, field], index) => {
        this.spend(names.size);
        const literals = [...names].filter(matches).map(escapeRegExp);
        return [`^(?<pattern${index}>${literals.join('|') || '[]'})$`, field];
      });
      node.patternProperties = Object.fromEntries(entries) as Schema['patternProperties'];
    }
  }

  private countComparisons(value: unknown): unknown {
    let reads = 0;
    const get = (list: unknown[], key: string | symbol): unknown => {
      if (++reads % 1000 === 0) this.spend(100);
      return list[key as never];
    };
    return JSON.parse(JSON.stringify(value), (_name, item: unknown) =>
      Array.isArray(item) && item.length > LONG_LIST ? new Proxy(item, { get }) : item,
    );
  }

  private skip(what: string): boolean {
    this.skipped.add(what);
    return this.skippedHolds;
  }

  private spend(steps: number): void {
    this.stepsLeft -= steps;
    if (this.stepsLeft < 0 || Date.now() > this.deadline) throw new Error('it would take too long');
  }
}

const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

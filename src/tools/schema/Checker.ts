import { itemsOf, listOf, mapOf, refResolver, type Schema } from '../../providers/schemaRefs';
import { isObject, toJson } from '../../text/json';
import type { Problem } from '../tool';
import { Allowance } from './Allowance';
import { keyOf } from './keyOf';
import { brokenLimit, wrongSize, wrongType } from './limits';
import { compilePattern, type Pattern } from './pattern';
import { Verdict } from './Verdict';

// Together these take a few tens of milliseconds. Choices and lists, where the work can run away,
// stop first, which leaves steps for the plain fields after them.
const STEPS_FOR_CHOICES = 24_000;
const STEPS = 30_000;
const STEPS_FOR_MATCHING = 160_000;
const MAX_DEPTH = 300;
const MAX_SHOWN = 30;

/** What was worked out about a value and a schema, so that nothing is worked out twice. */
type Memo = Map<Schema, Map<unknown, Verdict>>;

/**
 * Checks values against one JSON Schema, of any draft, within a fixed number of steps for all its
 * checks together. Schemas come from other extensions, and must not freeze the extension host.
 *
 * It refuses only what is surely wrong. `format` is a hint to the model, and is not checked:
 * it would refuse a relative path as a `uri`.
 */
export class Checker {
  readonly resolve: (ref: unknown) => unknown;
  private readonly memo: Memo = new Map();
  private readonly patterns = new Map<string, Pattern | undefined>();
  private readonly gathered = new Map<unknown, Schema[]>();
  private readonly matching = new Allowance(STEPS_FOR_MATCHING);
  private depth = 0;
  steps = 0;

  constructor(readonly root: Schema) {
    this.resolve = refResolver(root);
  }

  /** Whether choices and lists are no longer checked. */
  get tired(): boolean {
    return this.steps > STEPS_FOR_CHOICES;
  }

  problems(value: unknown): Problem[] {
    return this.check(value, this.root).problems;
  }

  /** @param outer The outermost schema of this same value, of which `schema` may be a branch. */
  check(value: unknown, schema: unknown, outer: unknown = schema): Verdict {
    const verdict = new Verdict();
    this.steps++;
    if (schema === false) return verdict.refuse('Not allowed here.');
    // `nullable` is OpenAPI's way to allow null.
    if (!isObject(schema) || (value === null && schema.nullable === true)) return verdict;
    if (this.depth > MAX_DEPTH || (this.steps > STEPS && this.depth > 1)) return verdict.doubt();

    const mismatch = wrongType(value, schema);
    if (mismatch) return verdict.mismatch(mismatch);

    const branches =
      schema.$ref ?? schema.allOf ?? schema.anyOf ?? schema.oneOf ?? schema.not ?? schema.if;
    let known: Map<unknown, Verdict> | undefined;
    if (branches !== undefined) {
      this.steps += 2;
      this.memo.set(schema, (known = this.memo.get(schema) ?? new Map<unknown, Verdict>()));
      if (known.has(value)) return known.get(value)!;
      // A `$ref` that comes round to itself says nothing.
      known.set(value, new Verdict().doubt());
    }

    this.depth++;
    this.checkItself(value, schema, verdict);
    if (isObject(value)) this.checkFields(value, schema, outer, verdict);
    else if (Array.isArray(value)) this.checkItems(value, schema, verdict);
    if (known) this.checkBranches(value, schema, outer, verdict);
    this.depth--;
    known?.set(value, verdict);
    return verdict;
  }

  /** A schema, and all within it that may apply to the same value. */
  gather(schema: unknown): Schema[] {
    let all = this.gathered.get(schema);
    if (all) return all;
    const found = new Set([schema].filter(isObject));
    for (const one of found) {
      const lists = [one.allOf, one.anyOf, one.oneOf, Object.values(dependentsOf(one))];
      const inner = [this.resolve(one.$ref), one.if, one.then, one.else, ...lists.flatMap(listOf)];
      if ((this.steps += inner.length) > STEPS) break;
      for (const next of inner.filter(isObject)) found.add(next);
    }
    this.gathered.set(schema, (all = [...found]));
    return all;
  }

  /** The schemas that a field is declared with, in a schema or any of its branches. */
  declarations(schema: unknown, key: string): unknown[] {
    const all = this.gather(schema);
    this.steps += all.length;
    return all.flatMap(({ properties }) =>
      Object.hasOwn(mapOf(properties), key) ? [mapOf(properties)[key]] : [],
    );
  }

  /** The schemas that a field's value must meet. A pattern that cannot be matched adds a doubt. */
  schemasOfField(schema: Schema, key: string): unknown[] {
    const properties = mapOf(schema.properties);
    const schemas = Object.hasOwn(properties, key) ? [properties[key]] : [];
    if (schema.patternProperties) {
      if (this.steps > STEPS) return [...schemas, UNKNOWN];
      for (const [pattern, one] of Object.entries(mapOf(schema.patternProperties))) {
        const matches = this.matches(key, pattern);
        if (matches !== false) schemas.push(matches ? one : UNKNOWN);
      }
    }
    const others = schema.additionalProperties;
    return schemas.length || others === undefined ? schemas : [others];
  }

  /**
   * Whether a `required` field may be missing after all. VS Code checks nothing, so tools live with
   * schemas that require a field which has a default, or which is not among the properties.
   */
  excuses(key: string, schema: Schema, outer: unknown): boolean {
    const own = mapOf(schema.properties);
    const declared = Object.hasOwn(own, key) ? [own[key]] : this.declarations(outer, key);
    const hasDefault = (one: unknown): boolean =>
      isObject(one) &&
      (one.default !== undefined || mapOf(this.resolve(one.$ref)).default !== undefined);
    if (declared.length) return declared.some(hasDefault);
    // With no properties at all, `required` is no leftover, but all that the schema says.
    return this.gather(outer).some(({ properties }) => properties);
  }

  private checkItself(value: unknown, schema: Schema, verdict: Verdict): void {
    if (typeof value === 'string' && (schema.minLength ?? schema.maxLength)) {
      this.steps += value.length >> 12;
    }
    verdict.refuse(brokenLimit(value, schema));
    if (schema.const !== undefined) this.checkAmong(value, [schema.const], verdict);
    if (Array.isArray(schema.enum)) this.checkAmong(value, schema.enum, verdict);
    if (typeof value === 'string' && typeof schema.pattern === 'string') {
      verdict.expect(
        this.matches(value, schema.pattern),
        `Must match the pattern ${schema.pattern}`,
      );
    }
  }

  private checkAmong(value: unknown, allowed: unknown[], verdict: Verdict): void {
    this.steps += allowed.length >> 6;
    const among =
      typeof value !== 'object' || value === null
        ? allowed.includes(value)
        : this.matching.attempt((spend) =>
            allowed.map((one) => keyOf(one, spend)).includes(keyOf(value, spend)),
          );
    if (among) return;
    const shown = allowed.slice(0, MAX_SHOWN).map(toJson).join(' or ');
    this.steps += 2 + shown.length / 20;
    verdict.expect(among, `Must be ${shown}${allowed.length > MAX_SHOWN ? ' or …' : '.'}`);
  }

  private matches(text: string, source: string): boolean | undefined {
    this.steps++;
    if (!this.patterns.has(source)) {
      this.patterns.set(
        source,
        this.matching.attempt((spend) => compilePattern(source, spend)),
      );
    }
    const pattern = this.patterns.get(source);
    return pattern && this.matching.attempt((spend) => pattern(text, spend));
  }

  private checkFields(value: Schema, schema: Schema, outer: unknown, verdict: Verdict): void {
    const missing = (keys: unknown): string[] => {
      this.steps += listOf(keys).length >> 2;
      return listOf(keys).filter(
        (key): key is string => typeof key === 'string' && !Object.hasOwn(value, key),
      );
    };
    for (const key of missing(schema.required)) {
      // Excused is not met: under `not` or `oneOf`, that would turn into a refusal.
      if (
        (++this.steps > STEPS && (this.depth > 1 || this.steps > STEPS * 1.2)) ||
        this.excuses(key, schema, outer)
      ) {
        verdict.doubt();
      } else verdict.refuse(`The field "${key}" is required.`);
    }

    const dependents =
      (schema.dependencies ?? schema.dependentRequired ?? schema.dependentSchemas)
        ? dependentsOf(schema)
        : undefined;
    const keys = Object.keys(value);
    this.steps += (keys.length >> 1) + (dependents ? Object.keys(dependents).length : 0);
    for (const key of keys) {
      // The input's own fields are checked to the last, if there is no flood of them.
      if (this.steps > STEPS && (this.depth > 1 || keys.length > 200)) return void verdict.doubt();
      const schemas = this.schemasOfField(schema, key);
      if (schema.unevaluatedProperties !== undefined && !schemas.length) {
        const all = this.gather(schema);
        this.steps += all.length;
        const claimed =
          this.tired ||
          all.some(
            (one) =>
              this.schemasOfField(one, key).length || (one !== schema && one.unevaluatedProperties),
          );
        schemas.push(claimed ? UNKNOWN : schema.unevaluatedProperties);
      }
      for (const one of schemas) verdict.include(this.check(value[key], one), key);
      if (schema.propertyNames !== undefined) {
        verdict.include(this.check(key, schema.propertyNames), key);
      }
      if (!dependents || !Object.hasOwn(dependents, key)) continue;
      for (const other of missing(mapOf(schema.dependentRequired)[key] ?? dependents[key])) {
        verdict.refuse(`The field "${other}" is required with "${key}".`);
      }
      verdict.include(this.check(value, dependents[key], outer));
    }
  }

  private checkItems(value: unknown[], schema: Schema, verdict: Verdict): void {
    if (schema.uniqueItems === true) {
      const distinct = this.matching.attempt(
        (spend) => new Set(value.map((item) => keyOf(item, spend))).size === value.length,
      );
      verdict.expect(distinct, 'Must not hold the same item twice.');
    }
    const [first, declared] = itemsOf(schema);
    const alone =
      schema.unevaluatedItems !== undefined && this.gather(schema).length === 1 && !schema.contains;
    const rest =
      declared ??
      (alone
        ? schema.unevaluatedItems
        : schema.unevaluatedItems === undefined
          ? undefined
          : UNKNOWN);
    let [surely, maybe] = [0, 0];
    for (const [index, item] of value.entries()) {
      if (this.steps > (value.length > 50 ? STEPS_FOR_CHOICES : STEPS)) return void verdict.doubt();
      verdict.include(this.check(item, first[index] ?? rest), index);
      if (schema.contains === undefined) continue;
      const { holds } = this.check(item, schema.contains);
      if (holds) surely++;
      if (holds !== false) maybe++;
    }
    if (schema.contains === undefined) return;
    const unit = 'of the items that "contains" describes';
    verdict.refuse(
      wrongSize(maybe, schema.minContains ?? 1, undefined, unit) ??
        wrongSize(surely, 0, schema.maxContains, unit),
    );
    if (surely < maybe) verdict.doubt();
  }

  private checkBranches(value: unknown, schema: Schema, outer: unknown, verdict: Verdict): void {
    const check = (branch: unknown): Verdict => this.check(value, branch, outer);
    if (schema.$ref !== undefined) {
      const target = this.resolve(schema.$ref);
      // A bad `$ref` is the schema's fault, and must not block the tool.
      if (target === undefined) verdict.doubt();
      else verdict.include(check(target));
    }
    for (const branch of listOf(schema.allOf)) {
      if (this.steps > STEPS) return void verdict.doubt();
      verdict.include(check(branch));
    }

    for (const keyword of ['anyOf', 'oneOf']) {
      const branches = listOf(schema[keyword]);
      if (!branches.length) continue;
      const verdicts: Verdict[] = [];
      for (const branch of branches) {
        if (this.tired) return void verdict.doubt();
        verdicts.push(check(branch));
        if (keyword === 'anyOf' && verdicts.at(-1)!.holds) break;
      }
      this.steps += verdicts.length;
      verdict.choose(verdicts, keyword === 'oneOf');
    }
    if (schema.not !== undefined) {
      const { holds } = check(schema.not);
      verdict.expect(
        holds === undefined ? undefined : !holds,
        'Must not match the schema under "not".',
      );
    }
    if (schema.if !== undefined) {
      // A condition asks whether a field is there, so none is excused.
      const absent =
        isObject(value) &&
        listOf(mapOf(schema.if).required).some((key) => !Object.hasOwn(value, String(key)));
      const holds = !absent && check(schema.if).holds;
      if (holds === undefined) verdict.doubt();
      else verdict.include(check(holds ? schema.then : schema.else));
    }
  }
}

/** Stands for a schema of which it is not known whether it applies. */
const UNKNOWN: Schema = { $ref: '#/ unknown' };

const dependentsOf = (schema: Schema): Schema => ({
  ...mapOf(schema.dependentRequired),
  ...mapOf(schema.dependencies),
  ...mapOf(schema.dependentSchemas),
});

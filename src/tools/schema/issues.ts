import type { OutputUnit, Schema } from '@cfworker/json-schema';
import { asList, asObject } from '../../providers/schemaRefs';
import type { NormalizedSchema } from './normalize';

/** One way in which a value breaks a schema. */
export interface Issue {
  path: string[];
  /** The part of the input at that path. */
  value: unknown;
  keyword: string;
  /** The schema that has the keyword, and the way to it from the root. */
  schema: Schema;
  location: string;
  /** The validator's own words. */
  error: string;
  /** The value is a declared field that may be left out. */
  optional?: boolean;
  /** For `required`: the field, and its default. */
  missing?: { name: string; default: unknown };
  /** For a union that no branch matched: the issues of each. */
  branches?: Issue[][];
}

/** An error of these keywords only announces the errors after it. */
const APPLICATORS = new Set(
  `$ref $recursiveRef allOf if properties patternProperties additionalProperties propertyNames
  unevaluatedProperties dependentSchemas prefixItems items additionalItems unevaluatedItems`.split(
    /\s+/,
  ),
);
const SCHEMA_MAPS = new Set([
  'properties',
  'patternProperties',
  'dependentSchemas',
  'dependencies',
]);

/** The keywords whose schemas apply to a field, an item or a name, and not to the value itself. */
const ENTERS_A_PART = /properties|items|contains|propertyNames/i;

/** Each error spells out its whole path, so the errors of a very deep value can take gigabytes. */
const MAX_LOCATION_CHARS = 5_000_000;

/**
 * Turns the validator's flat list of errors into a tree of issues.
 *
 * @param strict Unless set, a required field may be missing if it has a default or is not declared.
 * VS Code checks nothing, so tools with such schemas work, and expect such input.
 */
export function toIssues(
  all: readonly OutputUnit[],
  input: unknown,
  schema: NormalizedSchema,
  strict: boolean,
): Issue[] {
  let chars = 0;
  const errors = all.filter(
    (error) => (chars += error.keywordLocation.length) < MAX_LOCATION_CHARS,
  );
  let next = 0;

  /** Reads the errors that lie inside the schema at `location`. */
  function readIssues(location: string): Issue[] {
    const issues: Issue[] = [];
    while (next < errors.length && isInside(errors[next]!, location)) {
      const error = errors[next++]!;
      if (APPLICATORS.has(error.keyword)) continue;
      // The schema `false` reports no location, but the error that announced it does.
      const { keywordLocation } = (error.keyword === 'false' && errors[next - 2]) || error;
      const issue = createIssue({ ...error, keywordLocation }, input, schema, strict);
      const isUnion = error.keyword === 'anyOf' || error.keyword === 'oneOf';
      const branches = isUnion ? readBranches(keywordLocation) : undefined;
      if (!issue) continue;
      if (!branches || /\([1-9]\d* matches/.test(error.error)) issues.push(issue);
      else if (branches.every((branch) => branch.length)) issues.push({ ...issue, branches });
    }
    return issues;
  }

  function readBranches(union: string): Issue[][] {
    const branches: Issue[][] = [];
    for (let error; (error = errors[next]) && isInside(error, `${union}/`);) {
      const index = parseInt(error.keywordLocation.slice(union.length + 1));
      branches.push(readIssues(`${union}/${index}/`));
    }
    return branches;
  }

  const issues = readIssues('#');
  if (errors.length === all.length) return issues;
  const error = 'Has too many problems to list.';
  return [...issues, { path: [], value: input, keyword: '', schema: {}, location: '#', error }];
}

const isInside = ({ keyword, keywordLocation }: OutputUnit, location: string): boolean =>
  keyword === 'false' || keywordLocation.startsWith(location);

/** The issue for an error, or nothing if the error is tolerated. */
function createIssue(
  { keyword, keywordLocation: location, instanceLocation, error }: OutputUnit,
  input: unknown,
  { root, nodes, resolveRef }: NormalizedSchema,
  strict: boolean,
): Issue | undefined {
  const path = splitPointer(instanceLocation);
  const value = getAtPath(input, path);
  const getDefault = (owner: Schema, name: string): unknown => {
    const field = asObject(asObject(owner.properties)[name]);
    return field.default === undefined ? resolveRef(field).default : field.default;
  };

  // The validator gives only the way to the schema that failed, so it is followed here.
  let schema = root;
  let optional = false;
  let nullable = false;
  const steps = splitPointer(location).slice(0, -1);
  for (let i = 0; i < steps.length; i++) {
    const step = steps[i]!;
    const owner = schema;
    schema = step === '$ref' ? resolveRef(owner) : (((owner as never)[step] ?? {}) as Schema);
    if (SCHEMA_MAPS.has(step)) schema = asObject(schema[steps[++i]!]);
    if (ENTERS_A_PART.test(step)) {
      const name = steps[i]!;
      const isRequired = asList(owner.required).includes(name);
      optional = step === 'properties' && (!isRequired || getDefault(owner, name) !== undefined);
      nullable = false;
    }
    nullable ||= schema.nullable === true;
  }
  // The location of `false` ends before its own field, so the walk says nothing about that.
  if (keyword === 'false') return { path, value, keyword, schema, location, error };
  // `nullable` is OpenAPI's way to allow null, and the validator doesn't know it.
  if (value === null && nullable) return undefined;
  const issue = { path, value, keyword, schema, location, error, optional };
  if (keyword !== 'required') return issue;

  const name = error.slice(error.indexOf('"') + 1, -2);
  const missing = { name, default: getDefault(schema, name) };
  const isDeclared = (node: Schema): boolean => Object.hasOwn(asObject(node.properties), name);
  const isLeftover = schema.properties && !isDeclared(schema) && !nodes.some(isDeclared);
  return !strict && (isLeftover || missing.default !== undefined)
    ? undefined
    : { ...issue, missing };
}

const splitPointer = (pointer: string): string[] =>
  pointer
    .split('/')
    .slice(1)
    .map((part) => decodeURIComponent(part).replaceAll('~1', '/').replaceAll('~0', '~'));

export const getAtPath = (value: unknown, path: readonly string[]): unknown =>
  path.reduce((outer, key) => (outer as Record<string, unknown> | undefined)?.[key], value);

/** Sets a field, or with `undefined` removes it. An assignment would mishandle `__proto__`. */
export function setAtPath(root: unknown, path: readonly string[], value: unknown): void {
  const [parent, key] = [getAtPath(root, path.slice(0, -1)) as object, path.at(-1)!];
  if (value === undefined) Reflect.deleteProperty(parent, key);
  else {
    Object.defineProperty(parent, key, {
      value,
      enumerable: true,
      writable: true,
      configurable: true,
    });
  }
}

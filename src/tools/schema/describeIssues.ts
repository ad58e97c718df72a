import type { Schema } from '@cfworker/json-schema';
import { toJson } from '../../util/json';
import type { Problem } from '../tool';
import type { Issue } from './issues';

const MAX_CHOICES = 30;
const MAX_BRANCHES = 6;

/** Each says what to send instead. For any other keyword, the validator's words are used. */
const MESSAGES: Record<string, (schema: Schema, issue: Issue) => string> = {
  type: ({ type }, { value }) =>
    `Must be of type "${[type].flat().join('" or "')}", not "${getJsonType(value)}".`,
  const: (schema) => `Must be ${toJson(schema.const)}.`,
  enum: ({ enum: choices = [] }) =>
    `Must be ${choices.slice(0, MAX_CHOICES).map(toJson).join(' or ')}${choices.length > MAX_CHOICES ? ' or …' : '.'}`,
  required: (_, { missing }) => `The field "${missing?.name}" is required.`,
  format: ({ format }) => `Must match the ${format}`,
  minimum: ({ minimum }) => `Must be at least ${minimum}.`,
  maximum: ({ maximum }) => `Must be at most ${maximum}.`,
  exclusiveMinimum: ({ exclusiveMinimum }) => `Must be more than ${exclusiveMinimum}.`,
  exclusiveMaximum: ({ exclusiveMaximum }) => `Must be less than ${exclusiveMaximum}.`,
  minLength: ({ minLength }) => `Must have at least ${minLength} characters.`,
  maxLength: ({ maxLength }) => `Must have at most ${maxLength} characters.`,
  minItems: ({ minItems }) => `Must have at least ${minItems} items.`,
  maxItems: ({ maxItems }) => `Must have at most ${maxItems} items.`,
  minProperties: ({ minProperties }) => `Must have at least ${minProperties} fields.`,
  maxProperties: ({ maxProperties }) => `Must have at most ${maxProperties} fields.`,
  oneOf: () => 'Must match only one of the alternatives under "oneOf".',
  not: () => 'Must not match the schema under "not".',
  false: () => 'Not allowed here.',
};

export const getJsonType = (value: unknown): string =>
  value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;

/** Issues in words that a model can act on. */
export function describeIssues(issues: readonly Issue[]): Problem[] {
  return issues.flatMap((issue, index) => {
    const { path, keyword, schema, branches } = issue;
    // Of a value that has the wrong type, that is all that is worth saying.
    const before = issues[index - 1];
    if (
      before?.keyword === 'type' &&
      before.schema === schema &&
      toJson(before.path) === toJson(path)
    ) {
      return [];
    }
    if (branches) return describeUnion(issue, branches);
    return { path, message: MESSAGES[keyword]?.(schema, issue) ?? issue.error };
  });
}

/** The branch that the model meant is the one with the value's type and tags, if there is just one. */
function describeUnion({ path, location }: Issue, branches: Issue[][]): Problem[] {
  const hasWrongType = (issue: Issue): boolean =>
    issue.keyword === 'type' && issue.path.length === path.length;
  const hasWrongTag = (issue: Issue): boolean =>
    /^\/\d+\/else\//.test(issue.location.slice(location.length));
  const sameType = branches.filter((issues) => !issues.some(hasWrongType));
  const sameTags = sameType.filter((issues) => !issues.some(hasWrongTag));
  const nearest = [sameTags, sameType].find(({ length }) => length) ?? branches;
  if (nearest.length === 1) return describeIssues(nearest[0]!);

  const reasons = nearest.slice(0, MAX_BRANCHES).map((issues, index) => {
    const [problem] = describeIssues(issues.slice(0, 1));
    const field = problem!.path.slice(path.length).join('.');
    return `(${index + 1}) ${field && `${field}: `}${problem!.message.slice(0, 150)}`;
  });
  return [{ path, message: `Matches none of the alternatives: ${reasons.join(' ')}` }];
}

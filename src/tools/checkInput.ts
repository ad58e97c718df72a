import { isObject } from '../text/json';
import { Checker } from './schema/Checker';
import { InvalidInputError } from './tool';

/** What is wrong with a tool's input, if anything. VS Code doesn't check it against the schema. */
export function checkInput(input: unknown, schema: object): InvalidInputError | undefined {
  if (!isObject(input)) return new InvalidInputError([{ path: [], message: 'Must be an object.' }]);
  const problems = new Checker({ ...schema }).problems(input);
  return problems.length ? new InvalidInputError(problems) : undefined;
}

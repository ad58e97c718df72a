// Who has allowed a call. A grant names the input that it is for, so any edit leaves it behind.
import { hash } from '../../util/hash';
import type { OpenCall } from './TurnState';

/** Stands for the input of a grant that a run has used up. */
const SPENT = -1;

/** The call, allowed with its present input by a state or by the turn's own dialog. */
export const grant = (call: OpenCall, by: string): OpenCall => ({
  ...call,
  grants: { ...call.grants, [by]: hash(call.input) },
});

/** Marks that a state approves calls, and has passed this one over as it could not run. */
export const passOver = (call: OpenCall, by: string): OpenCall => ({
  ...call,
  grants: { ...call.grants, [by]: null },
});

export function spendGrants(call: OpenCall): OpenCall {
  const spent = Object.entries(call.grants ?? {}).map(([by, input]) => [by, input && SPENT]);
  return { ...call, grants: Object.fromEntries(spent) as OpenCall['grants'] };
}

/** For each grant, whether it is for the call's present input. */
export const checkGrants = ({ grants = {}, input }: OpenCall): boolean[] =>
  Object.values(grants).flatMap((granted) => (granted === null ? [] : granted === hash(input)));

export const isAllowed = (call: OpenCall): boolean => checkGrants(call).includes(true);

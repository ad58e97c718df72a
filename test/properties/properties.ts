import { checkApprovals, planApprovals } from './approvals';
import { checkDamage, damagedPlanOf } from './damage';
import { checkIsolation, planIsolation } from './isolation';
import { checkStored } from './stored';
import { checkPausing, pausingPlanOf } from './pausing';
import { planOf, shortPlanOf } from './plans';
import { checkReplaying } from './replaying';
import { checkTurn } from './rules';
import { Stage } from './Stage';
import { checkWhatRan, planWhatRan } from './whatRan';

const keepsRules = (plan) => new Stage(plan).play(checkTurn);

/** Each makes a plan from a seed, and checks one. A check resolves with the stage that played it. */
export const PROPERTIES = {
  conversations: { planOf, check: keepsRules },
  short: { planOf: shortPlanOf, check: keepsRules },
  stored: { planOf, check: checkStored },
  pausing: { planOf: pausingPlanOf, check: checkPausing },
  replaying: { planOf, check: checkReplaying },
  damage: { planOf: damagedPlanOf, check: checkDamage },
  approvals: { planOf: planApprovals, check: checkApprovals },
  whatRan: { planOf: planWhatRan, check: checkWhatRan },
  isolation: { planOf: planIsolation, check: checkIsolation },
};

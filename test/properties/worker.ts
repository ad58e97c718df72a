// Checks the seeds that it is sent, in a process of its own, since a check replaces the timers.
import '../../src/testing/register';
import { settle } from './Clock';
import { featuresOf } from './features';
import { must } from './must';
import { PROPERTIES } from './properties';
import { simplify } from './simplify';

const unhandled = [];
process.on('unhandledRejection', (reason) => unhandled.push(reason));
// Plans misuse the library on purpose.
console.warn = () => {};

async function checked(check, plan) {
  const stage = await check(plan);
  await settle();
  must(!unhandled.length, 'No rejection is unhandled', unhandled.splice(0).map(String));
  return stage;
}

async function smallestFailure(check, plan, error) {
  const ruleOf = ({ rule, message }) => rule ?? message;
  const stillFails = (smaller) =>
    checked(check, smaller).then(
      () => false,
      (other) => ruleOf(other) === ruleOf(error) && !!(error = other),
    );
  const smallest = await simplify(plan, stillFails);
  return `${error.rule ? error.message : error.stack}\nPlan: ${JSON.stringify(smallest)}`;
}

process.on('message', async ({ property, from, count, simplifies }) => {
  const { planOf, check } = PROPERTIES[property];
  const start = process.cpuUsage();
  const report = { count, turns: 0, requests: 0, features: {}, failures: [] };
  for (let seed = from; seed < from + count; seed++) {
    try {
      const stage = await checked(check, planOf(seed));
      for (const one of stage.reached ?? []) report.features[one] = (report.features[one] ?? 0) + 1;
      for (const log of stage.logs) {
        report.turns++;
        report.requests += log.requests.length;
        for (const one of featuresOf(log, stage)) {
          report.features[one] = (report.features[one] ?? 0) + 1;
        }
      }
    } catch (error) {
      const text = simplifies ? await smallestFailure(check, planOf(seed), error) : error.message;
      report.failures.push({ seed, text: simplifies ? text : text.slice(0, 300) });
    }
  }
  const { user, system } = process.cpuUsage(start);
  process.send({ ...report, cpuMs: (user + system) / 1000 });
});

// The states of a plan. They decide by the turn alone, so that a resumed or replayed one goes alike.
import { approveTools, defineState, fallBackTo, summarizeHistory } from '../../src';
import { NEEDS_APPROVAL, SECRET } from './tools';

export const GO_ON = 'Go on';

const byId = (calls, value) => Object.fromEntries(calls.map((call) => [call.id, value(call)]));
const hasSecret = ({ result }) => result.includes(SECRET);

const READY = {
  approveTools: (_, { ask }) =>
    approveTools({ tools: [NEEDS_APPROVAL], ask: ask === 'chat' ? ask : undefined }),
  fallBackTo: ({ models }) => fallBackTo(models),
  summarizeHistory: ({ models }, { nth }) => summarizeHistory({ model: models[nth] }),
  redact: (_, { onlyIfFound }) =>
    defineState({
      name: 'redact',
      before: 'rerender',
      rewritesResults: true,
      when: onlyIfFound ? ({ results }) => results.some(hasSecret) : undefined,
      run: ({ turn }) => ({
        rewrite: byId(turn.results.filter(hasSecret), (call) =>
          call.result.replaceAll(SECRET, '[gone]'),
        ),
      }),
    }),
  /** It changes nothing, whether the plan lets it pause or not. */
  pause: ({ plan }, { before = 'request', every = 1 }, index) =>
    defineState({
      name: `pause${index}`,
      before,
      when: ({ rounds }) => (rounds.length + index) % every === 0,
      run: ({ choice, canPause }) =>
        plan.pauses && canPause && !choice
          ? { pause: { message: 'Shall I?', choices: [GO_ON] } }
          : undefined,
    }),
};

export const statesOf = (stage, tools) =>
  (stage.plan.states ?? []).map((plan, index) =>
    plan.ready ? READY[plan.ready](stage, plan, index) : customState(stage, plan, index, tools),
  );

function customState(stage, plan, index, tools) {
  const { before = 'request', applies, decisions = [] } = plan;
  const redirects = (plan.redirects ?? []).filter((target) => target !== before);
  const name = `custom${index}`;
  return defineState({
    name,
    before,
    redirects,
    rewritesResults: before === 'rerender',
    when: applies && (({ rounds }) => applies[rounds.length % applies.length]),
    run({ turn, choice }) {
      stage.moment();
      const visit =
        turn.rounds.length + turn.decisions.filter(({ state }) => state === name).length;
      const { kind, text = '', nth = 0, andGoto } = decisions[visit % decisions.length] ?? {};
      const goto = redirects[nth % redirects.length];
      const pending = turn.pendingCalls.slice(0, 2);
      if (kind === 'throw') throw new Error('A state broke.');
      if (kind === 'hang') return stage.hang();
      if (kind === 'end') return { end: text };
      if (kind === 'pause' && !choice) return { pause: { message: text, choices: ['Yes', 'No'] } };
      const decide = {
        pause: () => ({ feedback: `The user said ${choice}.` }),
        reject: () => ({ reject: byId(pending, () => text) }),
        answer: () => ({ answer: byId(pending, () => text) }),
        edit: () => ({ edit: byId(pending, ({ input }) => ({ ...input, count: nth, text })) }),
        rewrite: () =>
          before === 'rerender' && { rewrite: byId(turn.results.slice(0, 2), () => text) },
        model: () => ({ model: stage.models[nth % stage.models.length] }),
        // After a pause, tools are found by name among those of the options.
        tools: () => ({ tools: tools.slice(nth % 3) }),
        require: () => ({ require: turn.tools[nth % turn.tools.length]?.name }),
        goto: () => ({ goto, feedback: nth % 2 ? text : undefined }),
        feedback: () => ({ feedback: text }),
        note: () => ({ note: text }),
        data: () => ({ data: text }),
      }[kind];
      return { ...(andGoto && { goto }), ...decide?.() };
    },
  });
}

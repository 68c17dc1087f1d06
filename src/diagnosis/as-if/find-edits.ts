import type { Case } from "../../cases/case.js";
import type { Unexplained } from "../../checks/cause.js";
import type { DatedCase } from "../../checks/dated-case.js";
import type { ExpectedOfAgent } from "../../checks/expectations.js";
import { defaultPolicy, dimensionNames, type Policy, withValue } from "../../policy/dimensions.js";
import { type Edit, editKey } from "../../policy/edits/edit.js";
import { completePolicy } from "../../policy/fit.js";
import { asShown, predict, type Sample, sameAmounts } from "../../policy/match.js";
import type { Diagnosis } from "../diagnosis.js";
import { type PolicySearch, samplesIn } from "../policy-search.js";
import { FreshTests } from "./fresh-tests.js";
import { costOf, type Hypothesis, isRare, readingOf, recordOf } from "./hypothesis.js";
import { type Ranked, RIVAL_BITS, type Start, searchEdits } from "./search.js";
import { newEdits, whenMade } from "./soundness.js";

const ATTEMPTS_MAX = 3;
const RIVALS_MAX = 6;
/** With this many answers off the policy, every other one is kept from the search, to test what it finds. */
const HELD_OUT_FROM = 8;
/** On how many answers that the search never saw an edit must show before it is named. */
const CONFIRMED_MIN = 4;

const USUAL_STARTS: Partial<Policy>[] = [{}, { effectiveDay: "unused" }, { timeUnit: "second" }];

/** The edits of earlier findings and of the other agents, as causes. */
function knownEdits({ state, expectations }: Diagnosis, place: number): Unexplained[] {
  const earlier = (state.criteria.knownTriggers ?? []).filter(({ edit, agent }) => edit && (agent ?? place) === place);
  const own = expectations.agents[place]?.fit.edits ?? [];
  return [
    ...earlier,
    ...own.map((edit) => ({ kind: "unexplained" as const, agent: place, subject: "amounts", conditions: [], edit })),
  ];
}

function startOf(diagnosis: Diagnosis, search: PolicySearch, own: Policy | undefined): Start & { nearby: number } {
  const { agents } = diagnosis.expectations;
  const { ruled, fit } = agents[search.place] as ExpectedOfAgent;
  const peers = agents.filter(({ place }) => place !== search.place);
  const usual = [...peers.flatMap(({ policy }) => policy ?? []), ...USUAL_STARTS].map((policy) =>
    completePolicy(policy, ruled),
  );
  // A rare answer may only be the nearest that a policy comes to an edit.
  const undone = dimensionNames.flatMap((name) =>
    own && isRare(name, own[name])
      ? withValue(own, name, usual[0]?.[name] === own[name] ? defaultPolicy[name] : (usual[0] ?? defaultPolicy)[name])
      : [],
  );
  const settlement = fit.layout.settlement ?? "balance";
  const policies = [
    ...(own ? [own] : []),
    ...undone,
    ...usual.map((policy) => withValue(policy, "settlement", settlement)),
  ];
  const edits = [
    ...knownEdits(diagnosis, search.place).map(({ edit }) => edit as Edit),
    ...peers.flatMap((peer) => peer.fit.edits ?? []),
  ];
  const likely = [ruled, { settlement }, ...peers.flatMap(({ policy }) => policy ?? [])];
  return {
    policies: [...new Map(policies.map((policy) => [JSON.stringify(policy), policy])).values()],
    nearby: new Set(policies.slice(0, 2 + undone.length).map((policy) => JSON.stringify(policy))).size,
    edits,
    priors: { policies: likely, edits: new Set(edits.map(editKey)) },
  };
}

/** Cases on which the new edits would show, some of them very expensive, and cases that tell the rivals from the best. */
function testsOf(
  diagnosis: Diagnosis,
  place: number,
  [best, ...rivals]: [Ranked, ...Ranked[]],
  edits: Edit[],
  samples: Sample[],
): Case[] {
  const [{ role, shows }] = samples as [Sample];
  const { editTests, dearTests, rivalTests } = diagnosis.effort([place]);
  const fresh = new FreshTests(diagnosis, new Set(samples.map(({ terms }) => terms.source.id)));
  const differ = (one: Hypothesis, other: Hypothesis, { terms }: DatedCase) =>
    !sameAmounts(
      ...([one, other].map(({ policy, edits }) => asShown(predict(policy, terms, role, edits), shows)) as Parameters<
        typeof sameAmounts
      >),
    );
  return edits.flatMap((edit) => {
    const triggers = whenMade(recordOf(best, edit, samples));
    const isDue = (one: DatedCase) => triggers?.some((when) => one.meets(...when)) ?? true;
    const without = { ...best, edits: best.edits.filter((other) => other !== edit) };
    const shows = (one: DatedCase) => isDue(one) && differ(best, without, one);
    const telling = rivals.flatMap((rival) =>
      // The policy alone is the rival that it matters most to rule out, and may differ on very few cases.
      fresh.take(
        rival.edits.length > 0 ? 1 : 3,
        (one) => isDue(one) && differ(best, rival, one),
        rival.edits.length > 0 ? 400 : undefined,
      ),
    );
    return [...telling.slice(0, rivalTests), ...fresh.take(editTests, shows), ...fresh.takeDear(dearTests, shows)];
  });
}

/** An edit with no pattern could be chance at work, so some of its cases are asked again. */
async function isRepeatable(diagnosis: Diagnosis, search: PolicySearch, made: Sample[]): Promise<boolean> {
  const asked = made.slice(0, diagnosis.effort([search.place]).editTests);
  const asking = {
    purpose: "probes" as const,
    places: [search.place],
    firstTrial: diagnosis.state.evidence.run?.plan.trials,
  };
  const again = await diagnosis.ask(
    asked.map(({ terms }) => ({ case: terms.source as Case })),
    asking,
  );
  return samplesIn(diagnosis, search, again).every(({ terms, observed }) =>
    asked.some((first) => first.terms.source.id === terms.source.id && sameAmounts(first.observed, observed)),
  );
}

/**
 * The simplest edits under which a policy gives an agent's answers, if that is simpler than its own policy with its
 * misses. An edit is returned only once it has predicted answers that the search never saw.
 */
export async function findEdits(
  diagnosis: Diagnosis,
  search: PolicySearch,
  atHand: Sample[],
  now: Hypothesis | undefined,
) {
  const start = startOf(diagnosis, search, now?.policy);
  const known = knownEdits(diagnosis, search.place);
  // A policy that gives most answers exactly is the right one to start from.
  const isMostlyRight = now && atHand.filter((one) => readingOf(now, one).isMiss).length * 4 < atHand.length;
  if (isMostlyRight) start.policies = start.policies.slice(0, start.nearby);
  const current = now ?? { policy: start.policies[0] as Policy, edits: [] };
  const reference =
    start.policies[now && atHand.every((one) => readingOf(now, one).bits === 0) ? 1 : 0] ?? current.policy;
  let samples = atHand;
  for (
    let attempt = 0;
    attempt < Math.min(ATTEMPTS_MAX, diagnosis.effort([search.place]).triggerRounds + 1);
    attempt++
  ) {
    const isOff = (one: Sample) =>
      readingOf(current, one).bits > 0 || readingOf({ policy: reference, edits: [] }, one).bits > 0;
    const off = samples.filter(isOff);
    const unseen = new Set(
      off.filter((one, at) => off.length >= HELD_OUT_FROM && at % 2 === 1 && atHand.includes(one)),
    );
    const ranked = searchEdits(
      samples,
      off.filter((one) => !unseen.has(one)),
      samples.filter((one) => !off.includes(one)),
      start,
    );
    const asItIs = { ...current, cost: costOf(current, samples, start.priors) };
    const near = ranked.filter(({ cost }) => cost <= Math.min(asItIs.cost, ranked[0]?.cost ?? 0) + RIVAL_BITS);
    const best = near.find((one) => newEdits(one, samples, known));
    if (!best) return undefined;
    const edits = newEdits(best, samples, known) as Edit[];
    if (edits.length === 0) return best.cost < asItIs.cost ? best : undefined;

    const rivals = [
      ...(asItIs.cost < best.cost + 3 * RIVAL_BITS ? [asItIs] : []),
      ...near.filter((one) => one !== best),
    ].slice(0, RIVALS_MAX);
    const tests = testsOf(diagnosis, search.place, [best, ...rivals], edits, samples).map((subject) => ({
      case: subject,
    }));
    const answers = samplesIn(
      diagnosis,
      search,
      await diagnosis.ask(tests, { purpose: "probes", places: [search.place] }),
    );
    samples = [...samples, ...answers];
    const cost = (one: Hypothesis) => costOf(one, samples, start.priors);
    const isOutdone = rivals.some((rival) => cost(rival) < cost(best) - 1e-6 && newEdits(rival, samples, known));
    const missed = answers.filter((one) => readingOf(best, one).isMiss).length;
    const isLast = attempt === ATTEMPTS_MAX - 1;
    if (missed === 0 && [best, ...rivals].every((one) => cost(asItIs) <= cost(one))) return undefined;
    // Another bug may strike a fresh case too, but first it gets its chance to be explained.
    if (isOutdone || !newEdits(best, samples, known) || missed > (attempt > 0 ? answers.length / 5 : 0)) {
      if (answers.length === 0 || isLast) return undefined;
      continue;
    }
    for (const edit of edits) {
      const record = recordOf(best, edit, samples);
      const shown = record.made.filter((one) => unseen.has(one) || answers.includes(one));
      if (shown.length < CONFIRMED_MIN) return undefined;
      if (!whenMade(record) && !(await isRepeatable(diagnosis, search, record.made))) return undefined;
    }
    return best;
  }
  return undefined;
}

import { featuresIn } from "../cases/features/index.js";
import { OPENING_CASES } from "../cases/generate.js";
import { type Cause, causeKey, FLOATING_POINT, type Hit, isShared } from "../checks/cause.js";
import { addToExtent, type Extent, emptyExtent, mergeExtent } from "../checks/extent.js";
import { type Finding, findingKinds } from "../checks/finding.js";
import type { Bucket, Tally } from "../checks/tally.js";
import { allHold, dated } from "../checks/triggers.js";
import { probePool } from "../policy/probes.js";
import { OWN_CASE } from "../rulings/anonymous.js";
import { ceilingFor, favouredBy, rateOf, waysOf } from "../rulings/ceiling.js";
import type { Observation, Recorded, Scenario } from "../world/observation.js";
import { clueTo } from "./clues.js";
import { describe, findingId } from "./describe.js";
import { exampleOf, placesFor } from "./example.js";
import { triggersOf } from "./find-triggers.js";
import { type Illustration, illustrate } from "./illustrate.js";
import type { Inquiry } from "./inquiry.js";
import { casesToKeep, witnessesOf } from "./kept-cases.js";
import { simulationOf } from "./simulate.js";
import type { RunOutline } from "./sources.js";

/** A cause with cases that show it. */
export interface Lead {
  bucket: Bucket;
  samples: Recorded[];
  /** The cases on which its gap is widest, wherever they come. */
  widest?: Recorded[];
  /** For a cause that the judge doesn't find by itself. */
  hit?: Hit;
}

export interface Assembled {
  finding: Finding;
  bucket: Bucket;
  /** The cases that must pass before it counts as fixed. */
  scenarios: Scenario[];
}

const SLIPS_BY_CHANCE = 0.05;

async function triggerOf(inquiry: Inquiry, cause: Cause, failing: Recorded[], rate: number) {
  if (cause.kind === "unexplained") return cause.conditions;
  const isException = cause.kind === "ruling" && failing.some((recorded) => inquiry.hitOf(cause, recorded)?.answer);
  const isOfCases = cause.kind === "violation" && cause.property !== FLOATING_POINT && !failing[0]?.schedule;
  if (!isException && !isOfCases) return [];
  const isHit = (hit: Hit) => causeKey(hit.cause) === causeKey(cause);
  const triggers = await triggersOf(inquiry, {
    failing,
    isHit,
    wholeLedger: false,
    rate: Math.max(rate, 0.5),
    mayProbe: false,
  });
  const [trigger = []] = triggers.length === 1 ? triggers : [];
  // A violation names its own cause, so a trigger is added only if it says a good deal.
  const meeting = inquiry.evidence.filter((recorded) => allHold(trigger, dated(recorded.case)));
  return meeting.filter((recorded) => inquiry.hitOf(cause, recorded)).length >= 0.7 * meeting.length ? trigger : [];
}

/** By cause, what the probes of this run have shown. */
function extentsOnProbes({ probed, judge }: Inquiry): Map<string, Extent> {
  const extents = new Map<string, Extent>();
  for (const recorded of probed) {
    for (const hit of judge.judge(recorded).hits) {
      const extent = extents.get(causeKey(hit.cause)) ?? emptyExtent();
      extents.set(causeKey(hit.cause), extent);
      addToExtent(extent, hit, recorded.case);
    }
  }
  return extents;
}

/** All that is known of how far a cause goes, without another call. A ceiling from a few cases would not hold on other seeds. */
function widened({ lens, standard }: Inquiry, { cause, extent }: Bucket, probed = emptyExtent()): Extent {
  const whole = mergeExtent(mergeExtent(emptyExtent(), extent), probed);
  const simulation = simulationOf(lens, cause);
  for (const { case: subject } of simulation ? probePool(standard.settings) : []) {
    const hit = simulation?.(subject)?.hit;
    if (hit) addToExtent(whole, hit, subject);
  }
  return whole;
}

function hiddenShare({ cause, cases, extent }: Bucket, { unread, departed, totals }: Tally): number {
  if (extent.errors.length > 0) return 0;
  const agent = cause.kind === "question" ? undefined : cause.agent;
  const most = (counts: number[]) => (agent === undefined ? Math.max(0, ...counts.flat()) : (counts[agent] ?? 0));
  const others = cause.kind === "violation" ? 0 : most(departed) - (cause.kind === "unexplained" ? cases : 0);
  const own =
    cause.kind === "unstable" || (cause.kind === "violation" && cause.property === "whole-amounts") ? cases : 0;
  return Math.min(1, (Math.max(0, others) + Math.max(0, most(unread) - own)) / Math.max(1, totals.cases));
}

/** A fault with no pattern now and then lands where a floating-point slip would. */
function sourcesOf({ cause, cases, symptomOf }: Bucket, { buckets }: Tally): Cause[] {
  if (cause.kind !== "violation" || cause.property !== FLOATING_POINT) return [...(symptomOf?.values() ?? [])];
  const unpatterned = buckets.get(
    causeKey({ kind: "unexplained", agent: cause.agent, subject: "amounts", conditions: [] }),
  );
  return unpatterned && cases <= unpatterned.cases * SLIPS_BY_CHANCE ? [unpatterned.cause] : [];
}

/** Turns each lead into a finding with a small example, as yet `open`. */
export async function assembleFindings(
  inquiry: Inquiry,
  { comparison, casesFile }: Pick<RunOutline, "comparison" | "casesFile">,
  leads: Lead[],
  tally: Tally,
): Promise<Assembled[]> {
  const { totals } = tally;
  const { lens, own, standard } = inquiry;
  const names = lens.agents.map(({ profile }) => profile.name);
  const assembled: Assembled[] = [];
  const fromFile = casesFile !== undefined;
  const probed = extentsOnProbes(inquiry);
  for (const { bucket, samples, widest = [], hit: given } of leads) {
    const { cause, cases, extent } = bucket;
    const start = (isShared(cause) && samples.find((one) => inquiry.departsInCredit(one))) || (samples[0] as Recorded);
    const rate = rateOf(bucket, totals.cases);
    const trigger = await triggerOf(inquiry, cause, samples, rate);
    const asItIs: Illustration = { recorded: start, shrunk: false, nearest: undefined, calls: 0 };
    const { recorded, shrunk, nearest, calls } = given ? asItIs : await illustrate(inquiry, cause, start, trigger);
    const places = placesFor(lens, cause);
    const example = exampleOf(lens, tellingTrialsFirst(inquiry, cause, recorded), places, cause);
    const hit = given ?? inquiry.hitOf(cause, recorded);
    const { kind, ...description } = describe(cause, { lens, own, example, hit, trigger, rate });
    description.detail += await clueTo(inquiry, cause, samples);
    const onOwnCase = fromFile && cases > 0 && recorded !== start ? inquiry.hitOf(cause, start)?.message : undefined;
    if (onOwnCase && onOwnCase !== hit?.message) description.detail += `${OWN_CASE}${start.case.id}: ${onOwnCase}`;
    const kept = await casesToKeep(inquiry, cause, recorded, [...samples, ...widest]);
    const whole = widened(inquiry, bucket, probed.get(causeKey(cause)));
    if (hit) addToExtent(whole, hit, recorded.case);
    const seen = { cases, casesRun: totals.cases, rate, answers: description.answers };
    const edgeRate = fromFile ? 0 : bucket.inOpening / Math.min(OPENING_CASES, totals.cases);
    const isDeparture = isShared(cause) || (cause.kind === "unexplained" && cause.agent !== undefined);
    const sources = sourcesOf(bucket, tally).map((source) => findingId(comparison, names, source));
    const finding: Finding = {
      id: findingId(comparison, names, cause),
      kind,
      status: "open",
      comparison,
      agents: names,
      ...description,
      ...seen,
      fromFile: fromFile || undefined,
      needs: fromFile ? undefined : featuresIn(recorded.case).filter((one) => standard.settings.features.includes(one)),
      firstCase: bucket.mismatches[0]?.caseNumber ?? null,
      shrinkCalls: calls,
      shrunk,
      stake: [...bucket.stakes.values()].sort((a, b) => (a.currency < b.currency ? -1 : 1)),
      largest: { amount: extent.amount, share: extent.share },
      favours: favouredBy(extent),
      errors: extent.errors.length > 0 ? extent.errors : undefined,
      ceiling: {
        ...ceilingFor(seen, whole, { edgeRate, hidden: hiddenShare(bucket, tally) }),
        ways: waysOf(extent, rate),
        when: cause.kind !== "unexplained" && trigger.length > 0 ? trigger : undefined,
      },
      symptomOf: sources.length > 0 ? sources.sort() : undefined,
      witnesses: isDeparture ? witnessesOf(inquiry, cause, kept) : undefined,
      example,
      nearest: nearest && exampleOf(lens, nearest, places),
    };
    assembled.push({ finding, bucket, scenarios: kept.map((one) => ({ case: one.case, schedule: one.schedule })) });
  }
  const order = ({ finding }: Assembled) => findingKinds.indexOf(finding.kind);
  return assembled.sort(
    (a, b) => order(a) - order(b) || b.finding.cases - a.finding.cases || (a.finding.id < b.finding.id ? -1 : 1),
  );
}

/** An example shows one trial of each agent, which for the agent at fault should be one that went wrong. */
function tellingTrialsFirst(inquiry: Inquiry, cause: Cause, recorded: Recorded): Recorded {
  const place = cause.kind === "question" ? undefined : cause.agent;
  const observations = recorded.observations.map((trials, at) => {
    const shows = (trial: Observation) =>
      inquiry.hitOf(cause, { ...recorded, observations: recorded.observations.with(at, [trial]) });
    const isWrong = (trial: Observation) => inquiry.judge.holds(recorded, at, trial) === false;
    const telling =
      (at === place ? (trials.find(shows) ?? trials.find(isWrong)) : undefined) ??
      trials.find(({ outcome }) => outcome === "answered");
    return telling ? [telling] : trials;
  });
  return { ...recorded, observations };
}

import { onceEach } from "../../base/once-each.js";
import type { Case } from "../../cases/case.js";
import type { DatedCase } from "../../checks/dated-case.js";
import { otherRounding } from "../../checks/edited.js";
import { distance } from "../../checks/scope.js";
import type { Policy } from "../../policy/dimensions.js";
import { type Edit, editKey, sameEdit } from "../../policy/edits/edit.js";
import { quantities, quantityNames } from "../../policy/edits/quantities.js";
import { asShown, predict, type Sample, sameAmounts } from "../../policy/match.js";
import type { Diagnosis } from "../diagnosis.js";
import { isFreeOf } from "../plain-samples.js";
import type { PolicySearch } from "../policy-search.js";
import { samplesIn } from "../probing.js";
import { FreshTests, twinOf } from "./fresh-tests.js";
import { costOf, type Hypothesis, matchWith, RIVAL_BITS, readingOf, recordOf } from "./hypothesis.js";
import { cheapestFirst, searchEdits } from "./search.js";
import { evidenceFor, sifted, struckIn, whenMade } from "./soundness.js";
import { spread } from "./spread.js";
import { type AskDear, climb } from "./stack/climb.js";
import type { Start } from "./start.js";

const RIVALS_MAX = 6;
const LOOKED_AT_MAX = 12;
/** How many of the best hypotheses are sifted for junk. */
const SIFTED_MAX = 6;
/** With this many answers off the policy, up to every other one is kept from the search, to test what it finds. */
const HELD_OUT = { from: 8, max: 48 };
/** On how many answers that the search never saw an edit must show before it is named. */
const CONFIRMED_MIN = 4;
/** An edit that leaves more answers off than this, as a share of those that it gives, may be a piece of a larger rule. */
const PIECE_MISSES = 0.15;

/**
 * An edit with no pattern says less than one with a trigger, and one that takes back a question's answer makes that
 * question half false. So its opposite on the other cases is preferred to either.
 */
const vagueBits = ({ isVague, isWrongWayRound }: ReturnType<typeof sifted>) =>
  isVague || isWrongWayRound ? RIVAL_BITS : 0;

const isLike = (one: Edit, other: Edit) =>
  "slot" in one && "slot" in other && one.slot !== other.slot && sameEdit({ ...one, slot: other.slot }, other);

/** The same edit by another quantity of the case, or by a number of days, where that gives most of the same answers. */
function lookAlikes({ policy, edits }: Hypothesis, edit: Edit, made: Sample[]): Hypothesis[] {
  if (!("slot" in edit) || !edit.of || quantities[edit.of].isUnit) return [];
  const { kind } = quantities[edit.of];
  const some = spread(made, LOOKED_AT_MAX);
  const { of: measure, ...plain } = edit;
  const days = some.map(
    ({ terms }) => quantities[measure].read({ ...terms, line: edit.line ?? "credit", policy }) ?? 0,
  );
  const fixed = kind === "days" && new Set(days).size === 1 ? [{ ...plain, by: edit.by * (days[0] as number) }] : [];
  const measures = quantityNames.filter(
    (of) => of !== measure && quantities[of].kind === kind && !quantities[of].interval,
  );
  return [...fixed, ...measures.map((of) => ({ ...edit, of }))]
    .map((rival) => ({ policy, edits: edits.map((one) => (one === edit ? rival : one)) }))
    .filter((rival) => some.filter((one) => readingOf(rival, one).bits === 0).length * 2 > some.length);
}

/** Cases on which the new edits would show, some of them very expensive, and cases that tell the rivals from the best. */
function testsOf(
  diagnosis: Diagnosis,
  place: number,
  [best, ...rivals]: [Hypothesis, ...Hypothesis[]],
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
  const struck = struckIn(best, samples);
  return edits.flatMap((edit) => {
    const record = evidenceFor(best, edit, samples, struck);
    const triggers = whenMade(record);
    const isDue = (one: DatedCase) =>
      isFreeOf(record.leftOut, one) && (triggers?.some((when) => one.meets(...when)) ?? true);
    const without = { ...best, edits: best.edits.filter((other) => other !== edit) };
    const shows = (one: DatedCase) => isDue(one) && differ(best, without, one);
    const telling = rivals.flatMap((rival) =>
      // The policy alone is the rival that it matters most to rule out, and may differ on very few cases. So may the
      // same edit made one step later, which rounds twice.
      fresh.take(
        rival.edits.length > 0 ? 1 : 3,
        (one) => isDue(one) && differ(best, rival, one),
        rival.edits.length > 0 && !rival.edits.some((other) => isLike(other, edit)) ? 400 : undefined,
      ),
    );
    const alike = lookAlikes(best, edit, record.made);
    const apart = alike.flatMap((rival) =>
      fresh.take(1, (one) => differ(best, rival, one) && isDue(one), rival === alike[0] ? undefined : 400),
    );
    return [
      ...[...apart.slice(0, rivalTests / 2), ...telling].slice(0, rivalTests),
      ...fresh.take(editTests, shows),
      ...fresh.takeDear(dearTests, shows),
    ];
  });
}

/**
 * An edit with no pattern could be chance at work, even chance that gives each case the same answer every time. A rule
 * goes the same way on a case that is all but the same, both where it was made and where it was left out.
 */
async function isRule(
  diagnosis: Diagnosis,
  search: PolicySearch,
  [hypothesis, edit]: [Hypothesis, Edit],
  record: ReturnType<typeof recordOf>,
): Promise<boolean> {
  const { place } = search;
  for (const side of ["made", "lapsed"] as const) {
    const originals = spread(record[side], diagnosis.effort([place]).editTests);
    const twins = originals.map(({ terms }) => ({
      case: twinOf(terms.source as Case, diagnosis.state.criteria.settings),
    }));
    const answers = samplesIn(diagnosis, search, await diagnosis.ask(twins, { purpose: "probes", places: [place] }));
    const again = recordOf(hypothesis, edit, answers);
    if (again[side].length * 2 < originals.length || again[side === "made" ? "lapsed" : "made"].length > 0)
      return false;
  }
  return true;
}

/** A feature may have a rounding of its own that we lack, and a miss by so little then says nothing of the edits. */
function missesAmong(answers: Sample[], best: Hypothesis, samples: Sample[]): number {
  const missed = answers.filter((one) => readingOf(best, one).isMiss);
  const struck =
    missed.length > 0
      ? struckIn(
          best,
          samples.filter((one) => !answers.includes(one)),
        )
      : [];
  const gapOf = (one: Sample) =>
    distance(matchWith(best.policy, one, readingOf(best, one).edits).expected, one.observed);
  return missed.filter((one) => isFreeOf(struck, one) || gapOf(one) > otherRounding(one)).length;
}

/** The best hypothesis that has no junk, with its rivals and the answers that had no part in finding it. */
async function bestGuess(samples: Sample[], start: Start, askDear: AskDear) {
  const { current, plainer, priors } = start;
  const isOff = (hypothesis: Hypothesis) => (one: Sample) => readingOf(hypothesis, one).bits > 0;
  const missed = samples.filter(isOff(current));
  const off = missed.length > 0 ? missed : samples.filter((one) => plainer.some((plain) => isOff(plain)(one)));
  const skipped = off.filter((_, at) => off.length >= HELD_OUT.from && at % 2 === 1);
  const unseen = new Set(spread(skipped, HELD_OUT.max));
  const [seen, others] = [off.filter((one) => !skipped.includes(one)), samples.filter((one) => !off.includes(one))];
  const stacked = () =>
    climb(
      samples.filter((one) => !unseen.has(one)),
      start,
      askDear,
    );
  const siftedOnce = onceEach((edits: Edit[]) =>
    onceEach((policy: Policy) => sifted({ policy, edits }, samples, start)),
  );
  const isSound = ({ policy, edits }: Hypothesis) => {
    const sound = siftedOnce(edits)(policy);
    return sound.edits.length === edits.length && !sound.isVague;
  };
  const found = await searchEdits(
    samples,
    seen,
    others,
    start,
    { climb: stacked, isSound },
    missed.length > 0 ? undefined : 1,
  );
  const ranked = cheapestFirst(found.map((one) => ({ ...one, cost: costOf(one, samples, priors) })));

  const asItIs = costOf(current, samples, priors);
  const keyOf = ({ edits }: Hypothesis) => edits.map(editKey).sort().join(" ");
  const tried = ranked.filter((one, at) => ranked.findIndex((other) => keyOf(other) === keyOf(one)) === at);
  let best: (ReturnType<typeof sifted> & { cost: number }) | undefined;
  // What a much better guess explains too, even one that is junk, is not explained by a worse one.
  const leaderOf = ({ edits }: Hypothesis) => ranked.find((other) => other.edits.length === edits.length)?.cost ?? 0;
  for (const one of tried.filter((one) => one.cost <= leaderOf(one) + 3 * RIVAL_BITS).slice(0, SIFTED_MAX)) {
    if (one.cost > (best?.cost ?? asItIs + RIVAL_BITS)) break;
    const sound = siftedOnce(one.edits)(one.policy);
    const cost =
      (sound.edits.length === one.edits.length ? one.cost : costOf(sound, samples, priors)) + vagueBits(sound);
    const isNews = sound.edits.length > 0 && keyOf(sound) !== keyOf(current);
    if (isNews && cost < (best?.cost ?? asItIs + (sound.fresh.length > 0 ? RIVAL_BITS : 0))) best = { ...sound, cost };
  }
  if (!best) return undefined;
  const { cost, edits } = best;
  const near = ranked.filter((one) => Math.abs(one.cost - cost) <= RIVAL_BITS && one.edits.length === edits.length);
  const rivals = [...(asItIs < cost + 3 * RIVAL_BITS ? [current] : []), ...near].slice(0, RIVALS_MAX);
  return { best, rivals, unseen };
}

/**
 * The simplest edits under which a policy gives an agent's answers, if that is simpler than its own policy with its
 * misses. An edit is returned only once it has predicted answers that the search never saw.
 */
export async function findEdits(
  diagnosis: Diagnosis,
  search: PolicySearch,
  atHand: Sample[],
  start: Start,
): Promise<Hypothesis | undefined> {
  const { place } = search;
  const samples = [...atHand];
  const ask = async (cases: Case[]) => {
    const asked = await diagnosis.ask(
      cases.map((subject) => ({ case: subject })),
      { purpose: "probes", places: [place] },
    );
    const answers = samplesIn(diagnosis, search, asked);
    samples.push(...answers);
    return answers;
  };
  const askDear: AskDear = (isWanted) => {
    const fresh = new FreshTests(diagnosis, new Set(samples.map(({ terms }) => terms.source.id)));
    return ask(fresh.takeDear(diagnosis.effort([place]).stageCases, isWanted));
  };
  let tried: Hypothesis | undefined;
  // Each edit that is known makes a search slower, and leaves less to be found.
  const attempts = Math.max(1, diagnosis.effort([place]).editAttempts - Math.max(0, start.current.edits.length - 1));
  for (let attempt = 0; attempt < attempts; attempt++) {
    const guess = await bestGuess(samples, { ...start, tried }, askDear);
    if (!guess || guess.best.fresh.length === 0) return guess?.best;
    const { best, rivals, unseen } = guess;
    const answers = await ask(testsOf(diagnosis, place, [best, ...rivals], best.fresh, samples));

    const cost = (one: Hypothesis) => costOf(one, samples, start.priors);
    const soundCost = (one: Hypothesis) => {
      const sound = sifted(one, samples, start);
      return sound.edits.length === one.edits.length ? cost(one) + vagueBits(sound) : Infinity;
    };
    const [bestCost, asSifted] = [cost(best), soundCost(best)];
    const toBeat = (asSifted < Infinity ? asSifted : bestCost) - 1e-6;
    const better = rivals.filter((rival) => cost(rival) < toBeat && soundCost(rival) < toBeat);
    const missed = missesAmong(answers, best, samples);
    if (missed === 0 && better.length === 1 && better[0] === start.current) return undefined;
    // Another bug may strike a fresh case too, but first it gets its chance to be explained.
    if (
      better.length === 0 &&
      missed <= (attempt > 0 || attempts === 1 ? answers.length / 4 : 0) &&
      asSifted < Infinity
    ) {
      const struck = struckIn(best, samples);
      for (const edit of best.fresh) {
        const record = evidenceFor(best, edit, samples, struck);
        if (record.made.filter((one) => unseen.has(one) || answers.includes(one)).length < CONFIRMED_MIN)
          return undefined;
        const when = whenMade(record);
        // Its trigger was chosen to fit every answer at hand, so only fresh ones tell a rule from a piece of one.
        const isPiece = when?.[0]?.length !== 0 && record.misses > PIECE_MISSES * record.made.length;
        if (isPiece && record.made.filter((one) => answers.includes(one)).length < CONFIRMED_MIN / 2) return undefined;
        if (!when && !(await isRule(diagnosis, search, [best, edit], record))) return undefined;
      }
      return bestCost < cost(start.current) ? best : undefined;
    }
    if (answers.length === 0) return undefined;
    tried = { policy: best.policy, edits: best.edits };
  }
  return undefined;
}

import { findEdits } from "../as-if/find-edits.js";
import type { Hypothesis } from "../as-if/hypothesis.js";
import { spread } from "../as-if/spread.js";
import { startOf } from "../as-if/start.js";
import { Diagnosis } from "../diagnosis.js";
import { searchPolicy } from "../probing.js";
import type { Contest } from "./contest.js";
import { Poll, type Search } from "./poll.js";
import { expectedBy } from "./priors.js";
import type { Row } from "./rows.js";

// Guesses at the rows' policy, the quickest first. The thorough ones are the fitting and the search for edits of every run.

const PICKED = { missed: 40, others: 120, contested: 12, fitted: 64, families: 8 };
/** Fewer misses than this show no edit. */
const MISSES_MIN = 8;
const STRETCHES_MAX = 4;
const GROUPS_MAX = 6;

/** Some of the rows, by whether the policies that were found so far miss them. */
export interface Split {
  missed: number[];
  others: number[];
}

/** Rows on which the entrants differ are picked apart, or one that fails only on a few would seem to have no fault. */
function pollOf(search: Search, contest: Contest, { missed, others }: Split): Promise<Poll> {
  const [usual = [], ...contested] = contest.grouped(others);
  const groups = [...contested.slice(0, GROUPS_MAX), contested.slice(GROUPS_MAX).flat()];
  return Poll.of(
    search,
    [missed, PICKED.missed],
    [usual, PICKED.others],
    ...groups.map((group): [number[], number] => [group, PICKED.contested]),
  );
}

const ifCheaper = (poll: Poll, one: Hypothesis, than: Hypothesis) =>
  poll.costOf(one) < poll.costOf(than) ? [one] : [];

function searchIn(rows: Row[], { criteria }: Search) {
  const diagnosis = Diagnosis.begin({ cases: rows.map(({ recorded }) => recorded) }, criteria);
  return searchPolicy(diagnosis, 0, false).then((found) => ({ diagnosis, found }));
}

export async function firstGuess(search: Search, sample: number[]): Promise<Hypothesis> {
  return (await Poll.of(search, [sample, PICKED.others])).climb({ policy: expectedBy(search.priors), edits: [] });
}

/** All the rows, and then the stretches of time that each hold a part of the missed ones. */
export function splitsOf({ inTime }: Contest, isMissed: (index: number) => boolean): [Split, ...Split[]] {
  const splitOf = (indexes: Uint32Array) => {
    const split: Split = { missed: [], others: [] };
    for (const index of indexes) (isMissed(index) ? split.missed : split.others).push(index);
    return split;
  };
  const places = Array.from(inTime.map((_, place) => place).filter((place) => isMissed(inTime[place] as number)));
  const parts = Math.min(STRETCHES_MAX, Math.floor(places.length / (MISSES_MIN / 2)));
  const cuts = parts < 2 ? [] : spread(places, parts + 1);
  const stretches = cuts.slice(1).map((end, part) => splitOf(inTime.subarray(cuts[part], end + 1)));
  // A few misses among many rows are no spell of another policy.
  const isDense = ({ missed, others }: Split) => missed.length >= PICKED.missed || missed.length * 200 >= others.length;
  return [splitOf(inTime), ...stretches.filter(isDense)];
}

/** Policies near an entrant's that would miss fewer rows than any does, in one of the splits. */
export async function nearPolicies(search: Search, contest: Contest, splits: Split[]): Promise<Hypothesis[]> {
  const proposed: Hypothesis[] = [];
  for (const split of splits) {
    const poll = await pollOf(search, contest, split);
    const best = poll.cheapest([...contest.entrants, ...proposed]);
    proposed.push(...ifCheaper(poll, poll.climb(best), best));
  }
  return proposed;
}

/** The same from a fit over all policies. */
export async function fittedPolicies(search: Search, contest: Contest, split: Split): Promise<Hypothesis[]> {
  const poll = await pollOf(search, contest, split);
  const { found } = await searchIn(spread(poll.rows, PICKED.fitted), search);
  const fitted = spread(found.fitting.best(), PICKED.families).map((family) => poll.plainest(family));
  const best = poll.cheapest(contest.entrants);
  return ifCheaper(poll, poll.climb(poll.cheapest([best, ...fitted])), best);
}

/** The same with edits. They are confirmed on missed rows that the search for them never saw. */
export async function editedPolicies(
  search: Search,
  own: Hypothesis,
  { missed, others }: Split,
): Promise<Hypothesis[]> {
  if (missed.length < MISSES_MIN) return [];
  const poll = await Poll.of(search, [missed, PICKED.missed * 2], [others, PICKED.others]);
  const rows = poll.rows.toSorted((a, b) => a.index - b.index);
  // With no agent to ask, nothing is needed of the search for a policy but whose it is.
  const { diagnosis, found } = await searchIn([], search);
  const edited = await findEdits(diagnosis, found, rows, startOf(diagnosis, 0, rows, own));
  if (!edited) return [];
  return ifCheaper(
    poll,
    poll.cheapest([{ ...own, edits: edited.edits }, poll.plainest(edited.policy, edited.edits)]),
    own,
  );
}

import type { DatedCase } from "../../checks/dated-case.js";
import { disagreementsOf } from "../../checks/disagreements.js";
import { dimensionNames } from "../../policy/dimensions.js";
import { completePolicy } from "../../policy/fit.js";
import { asShown, predict, sameAmounts } from "../../policy/match.js";
import type { Recorded } from "../../world/observation.js";
import type { Diagnosis } from "../diagnosis.js";
import type { PolicySearch } from "../policy-search.js";
import { samplesIn, searchWithEdits } from "../probing.js";
import { contestedIn } from "./contested.js";
import { findEdits } from "./find-edits.js";
import { FreshTests } from "./fresh-tests.js";
import { isRare, readingOf } from "./hypothesis.js";
import { startOf } from "./start.js";

/** A search that had this many answers off the policy, and found nothing, would find nothing in more of them. */
const OFF_ENOUGH = 16;
const SLIPS_MIN = 5;
/** Once an edit is found, more answers than this must still be off for another to be sought. */
const STRAYS_MAX = 2;

/** Asks each agent that differs from a peer or a ruling some very expensive cases that turn on the difference. */
export async function testDisagreements(diagnosis: Diagnosis, only?: number): Promise<void> {
  const { expectations, state } = diagnosis;
  for (const agent of expectations.agents.filter(({ place }) => place === (only ?? place))) {
    const { place, policy, profile, fit } = agent;
    const open = disagreementsOf(expectations, agent);
    if (!policy || open.length === 0) continue;
    const fresh = new FreshTests(diagnosis, new Set(state.probed.map((one) => one.case.id)));
    const { dearTests: count, isPaid } = diagnosis.effort([place]);
    const tests = open.flatMap(({ other }) => {
      const decides = ({ terms }: DatedCase) => {
        const [own, swapped] = [policy, other].map((one) =>
          asShown(predict(one, terms, profile.role, fit.edits), fit.shows ?? "all"),
        );
        return !!own && !!swapped && !sameAmounts(own, swapped);
      };
      const each = Math.ceil(count / 2 / open.length);
      const dear = fresh.takeDear(each, decides);
      // Some answers show only on a free plan, or on a period's first or last day.
      return dear.length > 0 ? dear : fresh.take(each, decides);
    });
    const asked = [...tests, ...fresh.takeDear(count - tests.length, () => true)];
    await diagnosis.ask(
      asked.slice(0, isPaid ? count : undefined).map((subject) => ({ case: subject })),
      { purpose: "probes", places: [place] },
    );
  }
}

/** Looks for edits where the agent's policy misses answers, or has a rare value that an edit could pass for. */
export async function searchForEdits(diagnosis: Diagnosis, search: PolicySearch): Promise<PolicySearch> {
  const { agents } = diagnosis.expectations;
  const agent = agents[search.place];
  if (!agent || agent.unstable || agent.mostlyFractions || diagnosis.isOfLives) return search;
  const samplesOf = (cases: Recorded[]) =>
    samplesIn(diagnosis, search, cases).filter(({ shows }) => shows !== "credit");
  let atHand = samplesOf(diagnosis.casesAtHand(0));
  const [family] = search.fitting.fits(search.fair) ? search.fitting.best() : [];
  const peers = agents.flatMap(({ place, policy }) => (place !== search.place && policy) || []);
  const now = family && {
    policy: completePolicy(family, agent.ruled, ...peers),
    edits: search.hypothesis?.edits ?? [],
  };
  const readings = atHand.map((sample) => now && readingOf(now, sample));
  const missed = readings.filter((reading) => reading?.isMiss ?? true).length;
  // What passes for floating point may be a rule of its own for halves.
  const slips = readings.filter((reading) => reading && reading.bits > 0).length;
  const off = missed > 0 || slips < SLIPS_MIN ? missed : 1;
  const hasRare =
    family && dimensionNames.some((name) => isRare(name, family[name] ?? "") && agent.ruled[name] !== family[name]);
  const { offAtSearch = hasRare ? -1 : 0 } = search;
  if (atHand.length === 0 || off <= offAtSearch || offAtSearch >= OFF_ENOUGH) return search;
  // A rare bug is told from its look-alikes by the run's later cases, so it waits until those have been recorded.
  const { evidence, tally } = diagnosis.state;
  if (now && missed > 0 && off < 4 * OFF_ENOUGH) {
    if (evidence.run && tally.totals.cases === 0) return search;
    atHand = samplesOf(diagnosis.casesAtHand());
  }

  const start = startOf(diagnosis, search.place, atHand, now);
  const found = await findEdits(diagnosis, search, atHand, start);
  if (!found) return { ...search, offAtSearch: off, contested: contestedIn(atHand, start) };
  const shown = samplesOf([...diagnosis.state.samples, ...diagnosis.state.probed]);
  return searchWithEdits(diagnosis, { ...search, offAtSearch: STRAYS_MAX, contested: [] }, found, shown);
}

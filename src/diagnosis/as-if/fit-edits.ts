import { dimensionNames } from "../../policy/dimensions.js";
import { editKey } from "../../policy/edits/edit.js";
import { completePolicy } from "../../policy/fit.js";
import { asShown, predict, sameAmounts } from "../../policy/match.js";
import type { Diagnosis } from "../diagnosis.js";
import { disagreementsOf } from "../disagreements.js";
import { type PolicySearch, samplesIn, searchWithEdits } from "../policy-search.js";
import { findEdits } from "./find-edits.js";
import { FreshTests } from "./fresh-tests.js";
import { isRare, readingOf } from "./hypothesis.js";

/** A search that had this many answers off the policy, and found nothing, would find nothing in more of them. */
const OFF_ENOUGH = 16;

/** Asks each agent that differs from a peer or a ruling some very expensive cases that turn on the difference. */
export async function testDisagreements(diagnosis: Diagnosis): Promise<void> {
  const { expectations, state } = diagnosis;
  for (const agent of expectations.agents) {
    const { place, policy, profile, fit } = agent;
    const open = disagreementsOf(expectations, agent);
    if (!policy || open.length === 0) continue;
    const fresh = new FreshTests(diagnosis, new Set(state.probed.map((one) => one.case.id)));
    const count = diagnosis.effort([place]).dearTests;
    const tests = open.flatMap(({ other }) =>
      fresh.takeDear(Math.ceil(count / 2 / open.length), ({ terms }) => {
        const [own, swapped] = [policy, other].map((one) =>
          asShown(predict(one, terms, profile.role), fit.shows ?? "all"),
        );
        return !!own && !!swapped && !sameAmounts(own, swapped);
      }),
    );
    const asked = [...tests, ...fresh.takeDear(count - tests.length, () => true)].slice(0, count);
    await diagnosis.ask(
      asked.map((subject) => ({ case: subject })),
      { purpose: "probes", places: [place] },
    );
  }
}

/** Looks for edits where the agent's policy misses answers, or has a rare value that an edit could pass for. */
export async function searchForEdits(diagnosis: Diagnosis, search: PolicySearch): Promise<PolicySearch> {
  const { evidence, samples, probed } = diagnosis.state;
  const { agents } = diagnosis.expectations;
  const agent = agents[search.place];
  if (!agent || agent.unstable || agent.mostlyFractions) return search;
  const cases = [...evidence.cases, ...(evidence.replayed ?? []), ...samples, ...probed];
  const atHand = samplesIn(diagnosis, search, [...new Map(cases.map((one) => [one.case.id, one])).values()]).filter(
    ({ shows }) => shows !== "credit",
  );
  const [family] = search.fitting.fits(search.fair) ? search.fitting.best() : [];
  const peers = agents.flatMap(({ place, policy }) => (place !== search.place && policy) || []);
  const now = family && {
    policy: completePolicy(family, agent.ruled, ...peers),
    edits: search.hypothesis?.edits ?? [],
  };
  const off = atHand.filter((sample) => !now || readingOf(now, sample).isMiss).length;
  const hasRare =
    now && dimensionNames.some((name) => isRare(name, now.policy[name]) && agent.ruled[name] !== now.policy[name]);
  const { offAtSearch = hasRare ? -1 : 0 } = search;
  if (atHand.length === 0 || off <= offAtSearch || offAtSearch >= OFF_ENOUGH) return search;

  const found = await findEdits(diagnosis, search, atHand, now);
  const keys = (edits = [] as NonNullable<typeof found>["edits"]) => edits.map(editKey).sort().join(" ");
  if (!found || keys(found.edits) === keys(now?.edits)) return { ...search, offAtSearch: off };
  const shown = samplesIn(diagnosis, search, [...samples, ...diagnosis.state.probed]);
  const offAfter = atHand.filter((sample) => readingOf(found, sample).isMiss).length;
  return searchWithEdits(diagnosis, { ...search, offAtSearch: offAfter }, found, shown);
}

import { caseAt } from "../../cases/generate.js";
import type { Hit } from "../../checks/cause.js";
import { sharesOnlyCredit } from "../../checks/compare-pair.js";
import { conditionsOn } from "../../checks/conditions.js";
import { allHold, type Dated, dated, findTriggers } from "../../checks/triggers.js";
import type { Condition } from "../../observations/finding.js";
import type { Recorded } from "../../observations/observation.js";
import { PROBE_SEED } from "../../policy/probes.js";
import type { Inquiry } from "./inquiry.js";

/** With fewer failing cases than this, more are sought before anything is said about what they share. */
const FAILING_MIN = 24;
const SEARCH_CASES = 3000;
const SEARCH = { free: { rounds: 2, leads: 8, casesEach: 6 }, paid: { rounds: 1, leads: 3, casesEach: 3 } };
const RARE = 0.25;

export interface Search {
  failing: Recorded[];
  isHit(hit: Hit): boolean;
  /** Only cases whose whole ledgers were compared can show it. */
  wholeLedger: boolean;
  /** The share of the run's cases that show it. */
  rate: number;
  mayProbe: boolean;
}

/** What the cases of one fault share. Where they are too few to tell, the agents are asked fresh cases that resemble them. */
export async function triggersOf(inquiry: Inquiry, search: Search): Promise<Condition[][]> {
  const failing = search.failing.map((recorded) => dated(recorded.case));
  const passing: Dated[] = [];
  const sort = (recorded: Recorded, isNew: boolean) => {
    const { hits, readings } = inquiry.judge.judge(recorded);
    const [first, second] = readings.filter((reading) => reading !== undefined);
    if (hits.some(search.isHit)) {
      if (isNew) failing.push(dated(recorded.case));
    } else if (first && second && first.ledger.lines + second.ledger.lines > 0) {
      if (!search.wholeLedger || !sharesOnlyCredit(first, second)) passing.push(dated(recorded.case));
    }
  };
  for (const recorded of inquiry.evidence) sort(recorded, false);

  const effort = SEARCH[inquiry.isPaid() ? "paid" : "free"];
  const rounds = search.mayProbe && inquiry.caller && failing.length < FAILING_MIN ? effort.rounds : 0;
  const { settings } = inquiry.standard;
  const fresh = new Set(
    Array.from({ length: rounds && SEARCH_CASES }, (_, index) => dated(caseAt(settings, PROBE_SEED + 1, index))),
  );
  for (let round = 0; round < rounds && failing.length < FAILING_MIN; round++) {
    const chosen = leads(failing, [...fresh], effort.leads).flatMap((meeting) => {
      const some = meeting.filter((one) => fresh.has(one)).slice(0, effort.casesEach);
      for (const one of some) fresh.delete(one);
      return some.map((one) => ({ case: one.case }));
    });
    for (const recorded of await inquiry.ask(chosen, { purpose: "probes" })) sort(recorded, true);
  }
  return findTriggers(failing, passing, search.rate < RARE);
}

/** For each of the conditions that the failing cases meet most beyond chance, the fresh cases that meet it too. */
function leads(failing: Dated[], fresh: Dated[], count: number): Dated[][] {
  return conditionsOn(failing)
    .map((condition) => {
      const meeting = fresh.filter((one) => allHold([condition], one));
      const share = failing.filter((one) => allHold([condition], one)).length / failing.length;
      return {
        meeting,
        weight: share * share * Math.log((share * fresh.length) / (meeting.length + fresh.length / 100)),
      };
    })
    .filter(({ meeting }) => meeting.length > 0)
    .sort((a, b) => b.weight - a.weight)
    .slice(0, count)
    .map(({ meeting }) => meeting);
}

import { caseAt } from "../../cases/generate.js";
import { neighbours } from "../../cases/simplify.js";
import type { Hit } from "../../checks/cause.js";
import { sharesOnlyCredit } from "../../checks/compare-pair.js";
import { conditionsOn } from "../../checks/conditions.js";
import { allHold, type Dated, dated, findTriggers } from "../../checks/triggers.js";
import type { Condition } from "../../observations/finding.js";
import type { Recorded } from "../../observations/observation.js";
import { PROBE_SEED } from "../../policy/probes.js";
import { withOwnId } from "../findings/shrink.js";
import type { Inquiry } from "./inquiry.js";

/** With too few failing cases, more are sought before anything is said about what they share. */
const FAILING = { enough: 24, sought: 64 };
const FRESH_CASES = 3000;
const EFFORT = {
  free: { rounds: 3, leads: 8, casesEach: 8, varied: 3 },
  paid: { rounds: 1, leads: 3, casesEach: 3, varied: 0 },
};
const RARE = 0.25;

export interface Search {
  failing: Recorded[];
  isHit(hit: Hit): boolean;
  /** Another fault that would hide this one, so that its cases say nothing either way. */
  isMask?(hit: Hit): boolean;
  /** Only cases whose whole ledgers were compared can show it. */
  wholeLedger: boolean;
  /** The share of the run's cases that show it. */
  rate: number;
  mayProbe: boolean;
}

/** What the cases of one fault share. Where they are too few to tell, the agents are asked others that resemble them. */
export async function triggersOf(inquiry: Inquiry, search: Search): Promise<Condition[][]> {
  const failing = search.failing.map((recorded) => dated(recorded.case));
  const passing: Dated[] = [];
  const sort = (recorded: Recorded, isNew: boolean) => {
    const { hits, readings } = inquiry.judge.judge(recorded);
    const [first, second] = readings.filter((reading) => reading !== undefined);
    if (hits.some(search.isHit)) {
      if (isNew) failing.push(dated(recorded.case));
    } else if (
      !hits.some((hit) => search.isMask?.(hit)) &&
      first &&
      second &&
      first.ledger.lines + second.ledger.lines > 0
    ) {
      if (!search.wholeLedger || !sharesOnlyCredit(first, second)) passing.push(dated(recorded.case));
    }
  };
  for (const recorded of inquiry.evidence) sort(recorded, false);
  const triggers = () => findTriggers(failing, passing, search.rate < RARE);
  if (!search.mayProbe || !inquiry.caller || failing.length >= FAILING.enough) return triggers();

  const effort = EFFORT[inquiry.isPaid() ? "paid" : "free"];
  const { settings } = inquiry.standard;
  const ask = async (cases: Dated["case"][]) => {
    const scenarios = cases.map((subject) => ({ case: subject }));
    for (const recorded of await inquiry.ask(scenarios, { purpose: "probes" })) sort(recorded, true);
  };
  // Changing one thing at a time shows which of the things that a few cases share are chance.
  await ask(failing.slice(0, effort.varied).flatMap((one) => neighbours(one.case, settings).map(withOwnId)));
  const fresh = new Set(
    Array.from({ length: FRESH_CASES }, (_, index) => dated(caseAt(settings, PROBE_SEED + 1, index))),
  );
  const all = conditionsOn(failing).map((condition) => ({
    condition,
    meeting: [...fresh].filter((one) => allHold([condition], one)),
  }));
  for (let round = 0; round < effort.rounds && failing.length < FAILING.sought; round++) {
    const suspected = triggers().map((conditions) => [...fresh].filter((one) => allHold(conditions, one)));
    const chosen = [...suspected, ...leads(failing, all).slice(0, effort.leads)].flatMap((meeting) => {
      const some = meeting.filter((one) => fresh.has(one)).slice(0, effort.casesEach);
      for (const one of some) fresh.delete(one);
      return some.map((one) => one.case);
    });
    await ask(chosen);
  }
  return triggers();
}

/** The fresh cases that meet each condition, first for those that the failing cases meet most beyond chance. */
function leads(failing: Dated[], all: { condition: Condition; meeting: Dated[] }[]): Dated[][] {
  return all
    .filter(({ meeting }) => meeting.length > 0)
    .map(({ condition, meeting }) => {
      const share = failing.filter((one) => allHold([condition], one)).length / failing.length;
      return { meeting, weight: share * share * Math.log(share / (meeting.length / FRESH_CASES + 0.01)) };
    })
    .sort((a, b) => b.weight - a.weight)
    .map(({ meeting }) => meeting);
}

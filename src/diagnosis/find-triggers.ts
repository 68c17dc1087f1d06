import { isDeepStrictEqual } from "node:util";
import { withOwnId } from "../cases/anonymous.js";
import { neighbours } from "../cases/simplify.js";
import type { Hit } from "../checks/cause.js";
import { sharesOnlyCredit } from "../checks/compare-pair.js";
import { conditionsOn } from "../checks/conditions.js";
import type { Condition } from "../checks/finding.js";
import { allHold, type Dated, dated, findTriggers } from "../checks/triggers.js";
import type { Recorded } from "../world/observation.js";
import { FreshCases } from "./fresh-cases.js";
import type { Inquiry } from "./inquiry.js";

/** With fewer failing cases than this, more are sought among those that resemble them. */
const FAILING_ENOUGH = 24;
/** How many cases are asked: `inside` a suspected trigger, `beside` it with one condition unmet, and for each lead. */
const EFFORT = {
  free: { rounds: 5, inside: 48, beside: 16, perRival: 6, leads: 8, perLead: 8, varied: 3 },
  paid: { rounds: 1, inside: 3, beside: 0, perRival: 0, leads: 3, perLead: 3, varied: 0 },
};

export interface Search {
  failing: Recorded[];
  isHit(hit: Hit): boolean;
  /** Whether a case that shows it says anything of when it happens. Default: each does. */
  isTelling?: ((recorded: Recorded) => boolean) | undefined;
  /** Another fault that would hide this one, so that its cases say nothing either way. */
  isMask?(hit: Hit): boolean;
  /** Only cases whose whole ledgers were compared can show it. */
  wholeLedger: boolean;
  /** The share of the run's cases that show it. */
  rate: number;
  mayProbe: boolean;
}

/** What the cases of one fault share. Each suspected trigger is put to the test on fresh cases, until it stands. */
export async function triggersOf(inquiry: Inquiry, search: Search): Promise<Condition[][]> {
  const failing = search.failing.map((recorded) => dated(recorded.case));
  const passing: Dated[] = [];
  const sort = (recorded: Recorded, isNew: boolean) => {
    const { hits, readings } = inquiry.judge.judge(recorded);
    const [first, second = readings.length === 1 ? first : undefined] = readings.filter(
      (reading) => reading !== undefined,
    );
    if (hits.some(search.isHit)) {
      if (search.isTelling?.(recorded) === false) passing.push(dated(recorded.case));
      else if (isNew) failing.push(dated(recorded.case));
    } else if (first && second && first.ledger.lines + second.ledger.lines > 0) {
      const isMasked = hits.some((hit) => search.isMask?.(hit));
      if (!isMasked && !(search.wholeLedger && sharesOnlyCredit(first, second))) passing.push(dated(recorded.case));
    }
  };
  for (const recorded of inquiry.evidence) sort(recorded, false);
  const triggers = () => findTriggers(failing, passing, search.rate);
  const isPaid = inquiry.isPaid();
  if (!search.mayProbe || !inquiry.caller || (isPaid && failing.length >= FAILING_ENOUGH)) return triggers();

  const effort = EFFORT[isPaid ? "paid" : "free"];
  const { settings } = inquiry.standard;
  const ask = async (cases: Dated["case"][]) => {
    const scenarios = cases.map((subject) => ({ case: subject }));
    for (const recorded of await inquiry.ask(scenarios, { purpose: "probes" })) sort(recorded, true);
  };
  // Changing one thing at a time shows which of the things that a few cases share are chance.
  const varied = failing.length < FAILING_ENOUGH ? failing.slice(0, effort.varied) : [];
  await ask(varied.flatMap((one) => neighbours(one.case, settings).map(withOwnId)));

  const fresh = new FreshCases(settings);
  const tested = new Set<string>();
  const testsOf = (trigger: Condition[]) => [
    ...fresh.take(effort.inside, (one) => allHold(trigger, one)),
    ...trigger.flatMap((dropped) => {
      const kept = trigger.filter((condition) => condition !== dropped);
      // The real condition may be a slightly wider one, which few cases without this one meet.
      return [[], ...rivalsOf(kept, dropped, failing, passing).map((rival) => [rival])].flatMap((added) =>
        fresh.take(added.length > 0 ? effort.perRival : effort.beside, (one) => {
          return allHold(kept, one) && allHold(added, one) && !allHold([dropped], one);
        }),
      );
    }),
  ];
  let suspects = triggers();
  for (let round = 0; round < effort.rounds; round++) {
    const untested = suspects.filter((trigger) => !tested.has(JSON.stringify(trigger)));
    for (const trigger of untested) tested.add(JSON.stringify(trigger));
    const isUnsure = failing.length < FAILING_ENOUGH * (suspects.length === 0 ? 2 : 1) && round < 3;
    const followed = isUnsure ? leads(failing, passing).slice(0, effort.leads) : [];
    const cases = [
      ...untested.flatMap(testsOf),
      ...followed.flatMap((lead) => fresh.take(effort.perLead, (one) => allHold([lead], one))),
    ];
    if (cases.length === 0) break;
    await ask(cases);
    suspects = triggers();
  }
  return suspects;
}

/** Other conditions that every failing case meets, and that rule out most of the passing cases that this one does. */
function rivalsOf(kept: Condition[], dropped: Condition, failing: Dated[], passing: Dated[]): Condition[] {
  const ruledOut = passing.filter((one) => allHold(kept, one) && !allHold([dropped], one));
  const covered = failing.filter((one) => allHold([...kept, dropped], one));
  return conditionsOn(covered.slice(0, 1)).filter(
    (rival) =>
      !isDeepStrictEqual(rival, dropped) &&
      covered.every((one) => allHold([rival], one)) &&
      ruledOut.filter((one) => allHold([rival], one)).length < ruledOut.length / 2,
  );
}

/** The conditions that the failing cases meet, those first that they meet most beyond chance. */
function leads(failing: Dated[], passing: Dated[]): Condition[] {
  const shareOf = (cases: Dated[], condition: Condition) =>
    cases.filter((one) => allHold([condition], one)).length / Math.max(1, cases.length);
  return conditionsOn(failing)
    .map((condition) => {
      const share = shareOf(failing, condition);
      return { condition, weight: share * share * Math.log(share / (shareOf(passing, condition) + 0.01)) };
    })
    .sort((a, b) => b.weight - a.weight)
    .map(({ condition }) => condition);
}

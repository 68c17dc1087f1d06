import { causeKey, isShared } from "../../checks/cause.js";
import { momentOf } from "../../checks/dated-case.js";
import type { Recorded } from "../../world/observation.js";
import { confirmedTriggers } from "../triggers/confirm.js";
import { triggersOfEdit } from "../triggers/of-edit.js";
import { apartFromKnown } from "../triggers/unpatterned.js";
import { type Explainer, isKin, kinOf } from "./explainer.js";

/** Says when it happens: finds the conditions that its cases share. Each trigger becomes a finding of its own. */
export const trigger = {
  async explain(diagnosis, { cause: leftover, cases }) {
    const { agent, subject } = leftover;
    const { tally, analysis, criteria } = diagnosis.state;
    const kin = kinOf(diagnosis, leftover);
    const others = analysis.triggers.filter((other) => !isKin(diagnosis, other, leftover));
    if (leftover.edit) {
      const found = cases.length > 0 ? await triggersOfEdit(diagnosis, leftover) : [];
      const triggers = [...others, ...found.map((conditions) => ({ ...leftover, conditions }))];
      return { diagnosis: diagnosis.learn({ triggers }), cases: [] };
    }
    // A house rule is best told by the credit, which every agent gives.
    const departsInCredit = (recorded: Recorded) => diagnosis.departsInCredit(recorded);
    const isTelling =
      isShared(leftover) && !diagnosis.isOfLives && cases.some(departsInCredit) ? departsInCredit : undefined;
    const failing = isTelling ? cases.filter(isTelling) : cases;
    const found = await confirmedTriggers(diagnosis, {
      failing,
      isTelling,
      shows: (cause) => cause.kind === "unexplained" && isKin(diagnosis, cause, leftover),
      hides: (cause) =>
        cause.kind === "unexplained" &&
        (cause.subject === subject || (isShared(leftover) && cause.subject === "amounts")),
      wholeLedger: subject === "accounts" && agent === undefined,
      rate: kin.reduce((sum, one) => sum + one.cases, 0) / tally.totals.cases,
      mayProbe: !subject.startsWith("faults:"),
    });
    const showing = (one: Recorded) =>
      momentOf(one.case, diagnosis.isOfLives ? diagnosis.mismatchOf(leftover, one)?.at : undefined);
    const left = failing.filter((one) => !found.some((conditions) => showing(one).meets(...conditions)));
    // One house rule is one finding: it is not cut into pieces that leave some of it over. Lives can hold several.
    const isCutUp = isShared(leftover) && !diagnosis.isOfLives && left.length > 0;
    if (found.length === 0 && !isCutUp) return { diagnosis, cases };
    const sought = { leftover, kin, failing, casesRun: tally.totals.cases };
    const added = apartFromKnown(isCutUp ? [] : found, sought, criteria.unpatterned ?? [])
      .map((conditions) => ({ ...leftover, conditions }))
      .filter((one) => others.every((other) => causeKey(other) !== causeKey(one)));
    return { diagnosis: diagnosis.learn({ triggers: [...others, ...added] }), cases: isCutUp ? cases : left };
  },
} satisfies Explainer;

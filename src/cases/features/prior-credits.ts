import { amountSchema } from "../amounts.js";
import { planTotal } from "../core.js";
import { drawPartOf } from "../draw-price.js";
import { flag } from "./condition.js";
import { fieldFeature, simplerThan } from "./define.js";

/** What earlier credit notes already gave back on this period's invoice. */
export const priorCredits = fieldFeature("priorCredit", amountSchema, {
  label: "earlier credits",
  columns: { priorCredit: { kind: "amount" } },
  ofOldPlan: true,
  draw(random, draft) {
    if (draft.plan.unitAmount > 0) draft.priorCredit = drawPartOf(random, planTotal(draft.plan));
  },
  simplify: [(c) => (c.priorCredit ? simplerThan(c.priorCredit, [500]) : []).map((to) => ({ ...c, priorCredit: to }))],
  reprice(c) {
    c.priorCredit &&= Math.min(c.priorCredit, Math.ceil(planTotal(c.plan) / 2));
  },
  conditions: { priorCredit: flag("the invoice has an earlier credit note", (c) => c.priorCredit !== undefined) },
  facts: (c, { money }) => (c.priorCredit === undefined ? {} : { "Already credited": money(c.priorCredit) }),
});

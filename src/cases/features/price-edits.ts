import { amountSchema, totalProblem } from "../amounts.js";
import { drawPartOf } from "../draw-price.js";
import { flag } from "./condition.js";
import { fieldFeature, simplerThan } from "./define.js";

/** What a seat was billed at, when the list price has been edited since. */
export const priceEdits = fieldFeature("billedUnitAmount", amountSchema, {
  label: "price edits",
  columns: { billedUnitAmount: { kind: "amount" } },
  problem: (c) => totalProblem(c.billedUnitAmount ?? 0, c.plan.seats),
  ofOldPlan: true,
  draw(random, draft) {
    const { unitAmount } = draft.plan;
    draft.billedUnitAmount = drawPartOf(random, unitAmount) + (random.nextBoolean() ? unitAmount : 0);
  },
  simplify: [
    (c) =>
      (c.billedUnitAmount ? simplerThan(c.billedUnitAmount, [6000]) : []).map((to) => ({ ...c, billedUnitAmount: to })),
  ],
  conditions: { priceEdit: flag("the price was edited after it was billed", (c) => c.billedUnitAmount !== undefined) },
  facts: ({ billedUnitAmount: billed }, { money }) =>
    billed === undefined ? {} : { "Billed at": `${money(billed)} a seat` },
});

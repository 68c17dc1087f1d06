import * as z from "zod";
import { AMOUNT_MAX, amountSchema } from "../amounts.js";
import { planTotal } from "../core.js";
import { drawPartOf } from "../draw-price.js";
import { pick } from "../random.js";
import { flag } from "./condition.js";
import { fieldFeature, simplerThan } from "./define.js";

const schema = z.strictObject({ amount: amountSchema, carried: z.int().min(-AMOUNT_MAX).max(AMOUNT_MAX) });

/** Totals smaller than `amount` wait in `pending_proration`, which holds `carried` (negative: owed to the customer). */
export const threshold = fieldFeature("threshold", schema, {
  label: "the invoicing threshold",
  columns: { "threshold.amount": { kind: "amount" }, "threshold.carried": { kind: "amount" } },
  draw(random, draft) {
    // Sized on the case as well, or hardly any total would fall below it.
    const amount = pick(random, [50, 500, 50 + drawPartOf(random, planTotal(draft.plan))]);
    const size = pick(random, [0, amount - 1, drawPartOf(random, amount)]);
    draft.threshold = { amount, carried: random.nextBoolean() ? size : 0 - size };
  },
  simplify: [
    ({ threshold, ...source }) => {
      if (!threshold) return [];
      const carried = Math.sign(threshold.carried) * 100;
      return simplerThan(threshold.amount, [500, 10_000]).map((amount) => ({
        ...source,
        threshold: { amount, carried },
      }));
    },
  ],
  conditions: {
    threshold: flag("there is a threshold", (c) => c.threshold !== undefined),
    carried: flag("an amount was carried from an earlier cycle", (c) => (c.threshold?.carried ?? 0) !== 0),
  },
  facts({ threshold }, { money }) {
    if (!threshold) return {};
    const { amount, carried } = threshold;
    const owed = carried === 0 ? "" : `, owed ${carried < 0 ? "to" : "by"} the customer`;
    return { Threshold: `${money(amount)}, with ${money(Math.abs(carried))} carried in${owed}` };
  },
});

import type { Random } from "fast-check";
import * as z from "zod";
import { amountSchema, percentSchema } from "../amounts.js";
import { planTotal } from "../core.js";
import { drawPartOf } from "../draw-price.js";
import { isTie } from "../draw-tie.js";
import type { Edges } from "../edges.js";
import type { Draft } from "../life/draft.js";
import { type Coupon, feeOf, hasItems, type Step, withSteps } from "../life/steps.js";
import { pick, weighted } from "../random.js";
import { equal, flag } from "./condition.js";
import { fieldFeature, omit, simplerThan, type With } from "./define.js";

const schema = z.union([z.strictObject({ percent: percentSchema(2) }), z.strictObject({ amount: amountSchema })]);
export type Discounted = With<"discount", typeof schema>;

export const percentOff = ({ discount }: Discounted) =>
  discount && "percent" in discount ? discount.percent : undefined;
const amountOff = ({ discount }: Discounted) => (discount && "amount" in discount ? discount.amount : undefined);

const hasCoupon = (step: Step) => hasItems(step) && step.discount !== undefined;
const IN_LIVES = weighted({ percent: 4, percentTie: 2, amount: 5, wholePercent: 1, wholeAmount: 1 });

function drawCoupon(draft: Draft): Coupon {
  const total = feeOf(draft.items);
  const discount = drawDiscount(draft.random, pick(draft.random, IN_LIVES), total, total);
  const periods = pick(draft.random, [0, 0, 1, 1, 2, 3]);
  draft.periodsOwed = Math.max(draft.periodsOwed, Math.min(3, periods + 1));
  return periods > 0 ? { ...discount, periods } : discount;
}

export const discounts = fieldFeature("discount", schema, {
  label: "discounts",
  onByDefault: true,
  columns: {
    "discount.percent": { kind: "number", aliases: ["percent off"], blank: 0 },
    "discount.amount": { kind: "amount", aliases: ["amount off"], blank: 0 },
  },
  whenOff: (edges) => Object.assign(edges, { discount: "none" }),
  draw(random, draft, { edges: { discount: edge } }) {
    if (edge !== "none") draft.discount = drawDiscount(random, edge, planTotal(draft.plan), planTotal(draft.newPlan));
  },
  simplify: [
    ({ discount, ...source }) => {
      if (!discount) return [];
      if ("amount" in discount)
        return simplerThan(discount.amount, [500, 20_000]).map((amount) => ({ ...source, discount: { amount } }));
      const round = [20, 50, 15, ...(Number.isInteger(discount.percent) ? [] : [12.5])];
      return simplerThan(discount.percent, round).map((percent) => ({ ...source, discount: { percent } }));
    },
  ],
  overLives: {
    isIn: (life) => life.steps.some(hasCoupon),
    begin(draft) {
      if (!draft.oneIn(4)) draft.discount = drawCoupon(draft);
    },
    moves: {
      changeWithCoupon(draft) {
        const items = draft.otherPlan();
        return items && { ...draft.change(items, draft.oneIn(5) ? "period-end" : "now"), discount: drawCoupon(draft) };
      },
    },
    remove(life) {
      const edited = (edit: (coupon: Coupon, place: number) => Coupon | undefined) =>
        withSteps(life, (step, place) => {
          if (!hasItems(step) || !step.discount) return step;
          const discount = edit(step.discount, place);
          return discount ? { ...step, discount } : (omit(step, "discount") as Step);
        });
      const round = (coupon: Coupon, percent: number, amount: number) =>
        "percent" in coupon ? { ...coupon, percent } : { ...coupon, amount };
      return [
        edited(() => undefined),
        ...life.steps.flatMap((step, at) =>
          hasCoupon(step) ? edited((coupon, place) => (place === at ? undefined : coupon)) : [],
        ),
        edited((coupon) => omit(coupon, "periods") as Coupon),
        edited((coupon) => (coupon.periods ? { ...coupon, periods: 1 } : coupon)),
        edited((coupon) => round(coupon, 50, 1000)),
      ];
    },
  },
  // biome-ignore format: a table, one condition a line
  conditions: {
    discount: flag("there is a discount", (c) => c.discount !== undefined),
    percentDiscount: flag("the discount is a percentage", (c) => percentOff(c) !== undefined),
    fixedDiscount: flag("the discount is a fixed amount", (c) => amountOff(c) !== undefined),
    fullDiscount: flag("the discount covers the whole price", (c) => percentOff(c) === 100 || (amountOff(c) ?? -1) >= planTotal(c.plan)),
    excessDiscount: flag("the discount is more than the price", (c) => (amountOff(c) ?? -1) > planTotal(c.plan)),
    noDiscount: flag("there is no discount", (c) => c.discount === undefined),
  },
  facts: ({ discount }, { money }) => ({
    Discount: discount && `${"percent" in discount ? `${discount.percent}%` : money(discount.amount)} off`,
  }),
});

export const percent = equal((value) => `the discount is ${value}%`, percentOff);
export const newPlanCovered = flag(
  "the discount covers the whole of the new plan",
  (c: Discounted) => planTotal(c.newPlan) > 0 && (amountOff(c) ?? -1) >= planTotal(c.newPlan),
);

function drawDiscount(random: Random, edge: Exclude<Edges["discount"], "none">, total: number, newTotal: number) {
  switch (edge) {
    case "percent":
      return { percent: pick(random, [10, 15, 20, 25, 33, random.nextInt(1, 99)]) };
    case "percentTie":
      return { percent: [50, 25, 10, 5, 15].find((percent) => isTie(total, percent, 100)) ?? 50 };
    case "amount":
      return { amount: total > 1000 && random.nextBoolean() ? 500 : drawPartOf(random, total) };
    case "edgePercent":
      return { percent: pick(random, [1, 1, 99]) };
    // It covers the cheaper of the two plans, and not the other.
    case "betweenPlans":
      return { amount: Math.max(1, Math.floor((total + newTotal) / 2)) };
    case "wholePercent":
      return { percent: 100 };
    case "wholeAmount":
      return { amount: Math.max(1, total + pick(random, [0, 500])) };
  }
}

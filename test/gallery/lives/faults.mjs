/**
 * Faults that take a life to show, modelled on those that billing systems have really had. Each name is a switch in
 * `subscription.mjs`.
 *
 * - `truth`: what the faulty agent does.
 * - `needs`: the features without which it can't show.
 * - `options`: the rules under which it shows, for the correct agent and the faulty one alike.
 * - `sameAs`: a sound policy that gives the same answers, so that only a peer or a ruling makes it a fault.
 */
export const faults = Object.entries({
  "trial-again-after-reactivate": {
    truth: "Withdrawing a cancellation grants the free trial again, before the next period.",
    needs: ["trials"],
  },
  "upgrade-stacks-term": {
    truth: "An upgrade's new period is added to the end of the old one, so one fee buys both.",
    options: { newPeriod: "always", settlement: "none" },
  },
  "spent-coupon-on-resume": {
    truth: "The charge on resuming gets a coupon that has run out.",
    needs: ["discounts", "pauses"],
    options: { pause: "period-end", resume: "restart" },
  },
  "fixed-coupon-on-every-delta": {
    truth: "A fixed coupon comes off again each time that seats are added.",
    needs: ["seats", "discounts"],
    options: { seatChange: "difference" },
  },
  "coupon-outlives-on-usage": {
    truth: "A percentage coupon that has run out is taken off usage.",
    needs: ["discounts", "usage"],
  },
  "coupon-limit-skipped-on-change": {
    truth: "A coupon that comes with a change never runs out.",
    needs: ["discounts"],
  },
  "change-refills-allowance": {
    truth: "A change restarts the count of a meter that it leaves as it is, so the included usage is given again.",
    needs: ["usage", "tiers"],
    sameAs: { unchangedMeter: "settled" },
  },
  "arrears-lost-after-change": {
    truth: "A metered item whose price was once changed gets no closing invoice.",
    needs: ["usage"],
  },
  "second-pause-stops-billing": {
    truth: "Nothing is invoiced once a second pause is over.",
    needs: ["pauses"],
  },
  "prorated-fee-prorated-again": {
    truth: "A fee for part of a period is credited as if it had been for all of it.",
  },
  "change-after-pause-uncredited": {
    truth: "The first change after resuming, in the same period, earns no credit.",
    needs: ["pauses"],
  },
  "pending-plan-survives-cancel": {
    truth: "A plan that was waiting for the period's end starts, and renews, after a cancellation at once.",
  },
  "deferred-short-period-full-price": {
    truth: "A move to a longer interval at the period's end pays a whole period's price for a short one.",
    needs: ["intervalChanges"],
    options: { intervalChange: "keep-start" },
  },
  "each-trial-swap-charges": {
    truth: "Every change made at once during a trial is charged a period's fee.",
    needs: ["trials"],
  },
  "trial-usage-billed": {
    truth: "Usage in a free trial is billed if the subscription ends with the trial or during it.",
    needs: ["trials", "usage"],
  },
  "both-versions-bill-whole-period": {
    truth: "After a change within a period, the old plan and the new are each paid for the whole of it.",
  },
  "coupon-with-change-ignored": {
    truth: "A coupon that comes with the new plan is ignored.",
    needs: ["discounts"],
  },
  "dropped-add-on-still-billed": {
    truth: "An add-on that is dropped in the same change as the plan goes on being charged.",
    needs: ["addOns"],
  },
  "dropped-add-on-uncredited": {
    truth: "An add-on that is dropped in the same change as the plan earns no credit.",
    needs: ["addOns"],
  },
  "change-leaves-cancellation": {
    truth: "A change leaves a pending cancellation standing, so the subscription ends on its new plan.",
    sameAs: { pendingCancellation: "stands" },
  },
  "nightly-job-ends-early": {
    truth: "A cancellation for the period's end takes effect at the next midnight in UTC, and later steps are refused.",
  },
  "ends-a-day-early": {
    truth: "A cancellation for the period's end takes effect a day early, and steps on that last day are refused.",
  },
  "interval-hop-charges-again": {
    truth: "A second change of interval in a row earns no credit, so time that was paid for is charged again.",
    needs: ["intervalChanges"],
  },
  "same-plan-other-interval-refused": {
    truth: "A move to the same plan at another interval is refused as a duplicate.",
    needs: ["intervalChanges"],
  },
}).map(([name, fault]) => ({ name, needs: [], options: {}, ...fault }));

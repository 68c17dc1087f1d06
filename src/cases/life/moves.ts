import { pick } from "../random.js";
import type { Draft, Move } from "./draft.js";
import type { Item, When } from "./steps.js";

const to = (draft: Draft, items: Item[] | undefined, when?: When) => items && draft.change(items, when);
const cheaper = (draft: Draft) => draft.otherPlan((place, current) => place < current);

/** What customers do whatever the features. */
export const usualMoves = {
  upgrade: (draft) => to(draft, draft.otherPlan((place, current) => place > current) ?? cheaper(draft)),
  downgrade(draft) {
    const items = cheaper(draft) ?? draft.otherPlan();
    return items && { operation: "change", items };
  },
  downgradeNow: (draft) => to(draft, cheaper(draft), "now"),
  changeLater: (draft) => to(draft, draft.otherPlan(), "period-end"),
  /** To an earlier plan or, where a change is pending or there was none, to the present one. */
  changeBack(draft) {
    const items =
      draft.pending && draft.oneIn(2) ? draft.items : (draft.earlier.at(draft.oneIn(3) ? 0 : -1) ?? draft.items);
    return to(draft, items, pick(draft.random, ["now", "now", "now", "period-end"]));
  },
  cancelLater: () => ({ operation: "cancel", when: "period-end" }),
  reactivate: () => ({ operation: "reactivate" }),
  cancelNow: () => ({ operation: "cancel", when: "now" }),
} satisfies Record<string, Move>;

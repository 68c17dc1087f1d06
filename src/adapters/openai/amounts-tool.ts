import * as z from "zod";
import type { Stated } from "../../billing/stated.js";

/** In place of post_entries, for a model that is to work out amounts and keep no books. */
export const amountsTool = {
  name: "give_amounts",
  description: "Gives the credit for unused time and the charge for the new plan. Call it once.",
  input: z.strictObject({
    credit: z.number().describe("For the unused time on the old plan. 0 if there is none."),
    charge: z.number().describe("For the new plan. 0 if there is none."),
  }),
};

const byConversation = new WeakMap<object, Stated[]>();

/** What the model has given in the conversation that has this context, in order. */
export const amountsGivenIn = (context: object) => byConversation.get(context) ?? [];

export function giveAmounts({ credit, charge }: Record<string, unknown>, context: object): void {
  // Adding zero turns -0 into 0, as storing it would.
  byConversation.set(context, [...amountsGivenIn(context), { credit: Number(credit) + 0, charge: Number(charge) + 0 }]);
}

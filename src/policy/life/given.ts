import { formatInstant } from "../../billing/instant.js";
import type { Life } from "../../cases/life/life.js";
import type { Policy } from "../dimensions.js";
import { isNet, type Shows } from "../match.js";
import { timedLife } from "./timed.js";
import { walk } from "./walk.js";

/** The answer of an agent that follows this policy over a life. */
export function givenOver(policy: Policy, life: Life, shows?: Shows) {
  const { invoices, refused } = walk(timedLife(life), policy);
  return {
    entries: [],
    invoices: invoices.map(({ at, credit, charge }) => ({
      at: formatInstant(at),
      entries: [],
      amounts: isNet(shows) ? { net: charge - credit } : { credit, charge },
    })),
    ...(refused.length > 0 && { refused }),
  };
}

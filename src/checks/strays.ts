import type { LayoutDimension } from "../policy/layout.js";
import { SHARED } from "./cause.js";
import type { Departure } from "./conformance.js";
import type { Hits } from "./hits.js";
import type { AgentLens, Lens } from "./lens.js";
import { hasOnlyCharge, type Reading, type Sitting } from "./reading.js";
import { waysOfAccounts } from "./ways.js";

export const SHARED_ACCOUNTS = "On the example, they use other accounts than on most of their cases.";

const NONE: LayoutDimension[] = [];

/** The questions that no ruling settles, on which the ledger uses other accounts than most of the agent's do. */
function straysOf({ usualLayout: usual }: AgentLens, reading: Reading | undefined): LayoutDimension[] {
  if (!reading || reading.creditOnly || reading.ledger.lines === 0) return NONE;
  const { layout } = reading;
  const strays = (shown: string | undefined, own: string | undefined) => shown && own && shown !== own;
  // Written out because this runs on every answer.
  const isUsual =
    !strays(layout.settlement, usual.settlement) &&
    !strays(layout.collection, usual.collection) &&
    !strays(layout.netting, usual.netting) &&
    !strays(layout.openInvoice, usual.openInvoice);
  return isUsual ? NONE : (Object.keys(usual) as LayoutDimension[]).filter((name) => strays(layout[name], usual[name]));
}

/** Finds the ledgers that leave an agent's usual accounts, where comparing them whole with a peer's doesn't. */
export function checkAccounts(
  lens: Lens,
  sitting: Sitting,
  readings: (Reading | undefined)[],
  departures: (Departure | undefined)[],
  hits: Hits,
): void {
  if (lens.compare === "net" && readings.length > 1) return;
  const straysAt = (place: number) => straysOf(lens.agents[place] as AgentLens, readings[place]);
  for (let place = 0; place < readings.length; place++) {
    const strays = straysAt(place);
    if (strays.length === 0) continue;
    const reading = readings[place] as Reading;
    const peers = [...readings.keys()].filter((at) => at !== place && readings[at]);
    const shared = strays.filter((name) => peers.length > 0 && peers.every((at) => straysAt(at).includes(name)));
    const details = { gap: 0, ways: waysOfAccounts(reading) };
    if (shared.length > 0) hits.unexplained(sitting, undefined, SHARED, { ...details, message: SHARED_ACCOUNTS });
    // Where it posts as its peers usually do, its other cases are the odd ones. A wrong amount moves the accounts too.
    const isOwn = (name: LayoutDimension) =>
      !shared.includes(name) && !peers.some((at) => lens.agents[at]?.usualLayout[name] === reading.layout[name]);
    if (strays.some(isOwn) && (readings.length === 1 || (hasOnlyCharge(reading, readings) && !departures[place])))
      hits.unexplained(sitting, place, "accounts", details);
  }
}

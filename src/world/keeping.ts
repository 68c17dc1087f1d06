import type { PlayOptions } from "./handlers.js";
import { type Holdings, type Kept, type KeptPart, keptParts } from "./holdings.js";
import type { Pass } from "./pass.js";

/** The parts that an agent must write: those that it writes here or on other cases. The world sees to the rest. */
export async function partsToWrite(rehearsal: Pass, touchesWorld: boolean, options: PlayOptions): Promise<KeptPart[]> {
  const { updatesSubscription, setsAccess } = rehearsal.stage.switchboard.habits;
  // At a vendor, nobody makes the change for the agent.
  const ownsChange = options.vendor !== undefined && rehearsal.standing !== undefined && touchesWorld;
  const here = { subscription: updatesSubscription || ownsChange, access: setsAccess };
  const isSettled = here.subscription && (here.access || rehearsal.own.hasAccess);
  const elsewhere = options.settings?.keeps ?? (isSettled ? [] : ((await options.usuallyWrites?.()) ?? []));
  return keptParts.filter((part) => here[part] || elsewhere.includes(part));
}

function holdingsOf({ standing, own, state }: Pass, hasProcessor: boolean, setsAccess: boolean) {
  const holdings: Holdings = {};
  if (hasProcessor && standing) holdings.atProcessor = standing;
  if (own.standing) holdings.inOwnBooks = own.standing;
  if (setsAccess || own.hasAccess) holdings.access = state.access;
  return holdings;
}

export function keptIn(pass: Pass, rehearsal: Pass, writes: KeptPart[], { vendor }: PlayOptions): Kept {
  const of = (one: Pass) =>
    holdingsOf(one, vendor !== undefined || writes.includes("subscription"), writes.includes("access"));
  return { writes, ...(vendor && { atVendor: true }), expected: of(rehearsal), state: of(pass) };
}

import type { Entry } from "../../ledger/entry.js";
import type { Subject } from "../../observations/property.js";
import type { Movement } from "../../observations/trace.js";
import { netCollected } from "./accounts.js";
import { Aftermath } from "./aftermath.js";

/**
 * Minor units that the customer gains by how a pass ended, beside the ending that it should have had; negative when the
 * customer loses. It counts money that moved and money that is booked as owed, so books that are merely wrong are 0.
 */
export function stakeUnderFaults(subject: Subject): number {
  const { trace } = subject;
  if (!trace) return 0;
  const aftermath = new Aftermath(subject, trace);
  const { accounts, expectedLedger } = aftermath;
  const { state, expected, before } = trace;
  // Where no call to the processor says how much was paid, the ledger's cash has to.
  const usesProcessor = state.movements.length + expected.movements.length > 0;
  const worth = (entries: Entry[], movements: Movement[]) =>
    accounts.owed(entries) - (usesProcessor ? netCollected(movements) : accounts.cash(entries));

  const has = worth(state.entries, state.movements);
  const overDone = has - (aftermath.met("second-operation") ? 2 : 1) * worth(expectedLedger, expected.movements);
  const overUndone = has - worth(before.entries, before.movements);
  if (expected.subscription !== before.subscription) {
    return aftermath.mayGiveUp && state.subscription === before.subscription ? overUndone : overDone;
  }
  // The subscription doesn't show which ending was meant, so the nearer one is taken.
  return aftermath.mayGiveUp && Math.abs(overUndone) < Math.abs(overDone) ? overUndone : overDone;
}

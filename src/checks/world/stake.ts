import type { DurableState } from "../../world/trace.js";
import type { Subject } from "../property.js";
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
  if (!aftermath.answerable) return 0;
  const { accounts, entries } = aftermath;
  const { state, expected, before, noLedger } = trace;
  // Where no call to the processor says how much was paid, the ledger's cash has to.
  const usesProcessor = state.movements.length + expected.movements.length > 0;
  const worth = ({ entries, movements }: DurableState) =>
    accounts.owed(entries) - (usesProcessor ? netCollected(movements) : accounts.cash(entries));
  const due = noLedger ? -netCollected(expected.movements) : accounts.owed(entries) - accounts.cash(entries);

  const overUndone = worth(state) - worth(before);
  const overDone = aftermath.met("second-operation") ? worth(state) - 2 * (worth(before) + due) : overUndone - due;
  if (expected.subscription !== before.subscription) {
    return aftermath.mayGiveUp && state.subscription === before.subscription ? overUndone : overDone;
  }
  // The subscription doesn't show which ending was meant, so the nearer one is taken.
  return aftermath.mayGiveUp && Math.abs(overUndone) < Math.abs(overDone) ? overUndone : overDone;
}

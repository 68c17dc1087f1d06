import type { DurableState } from "../../world/trace.js";
import type { Subject } from "../property.js";
import { netCollected } from "./accounts.js";
import { Aftermath } from "./aftermath.js";
import { type Ending, rightEndings } from "./endings.js";
import { moneyAtVendor } from "./vendor-money.js";

/** In minor units that go to the customer, so a charge is negative. It counts what moved and what is booked as owed. */
export interface Reckoning {
  /** What the right ending gives them. */
  due: number;
  /** What they got beyond that. Books that are merely wrong give 0. */
  gain: number;
}

/** Beside this ending of several operations, or else beside the ending that the one operation should have had. */
export function reckon(aftermath: Aftermath, ending: Ending | undefined = rightEndings(aftermath)[0]): Reckoning {
  const { accounts, entries, subject, trace } = aftermath;
  const { state, expected, before, noLedger } = trace;
  // Where no call to the processor says how much was paid, the ledger's cash has to.
  const usesProcessor = aftermath.usesProcessor || Boolean(ending?.movements.length);
  type Money = Pick<DurableState, "entries" | "movements">;
  const paid = ({ entries, movements }: Money) => (usesProcessor ? netCollected(movements) : accounts.cash(entries));
  const worth = (money: Money) => accounts.owed(money.entries) - paid(money);
  const got = aftermath.owed - paid(state) + paid(before);
  const beside = (due: number) => ({ due, gain: got - due });
  if (ending) return beside(worth(ending) - worth(before));

  const unbooked = expected.atVendor ? moneyAtVendor(subject, expected.atVendor).net : netCollected(expected.movements);
  const done = beside(noLedger ? 0 - unbooked : accounts.owed(entries) - accounts.cash(entries));
  // Where the subscription doesn't show which ending was meant, the nearer one is taken.
  const looksUndone =
    expected.subscription === before.subscription
      ? Math.abs(got) < Math.abs(done.gain)
      : state.subscription === before.subscription;
  return aftermath.mayGiveUp && looksUndone ? beside(0) : done;
}

/** What the customer gains by how a pass ended; negative when they lose. */
export function stakeUnderFaults(subject: Subject): number {
  const aftermath = subject.trace && new Aftermath(subject, subject.trace);
  return aftermath?.answerable && !aftermath.met("resubscribe") ? reckon(aftermath).gain : 0;
}

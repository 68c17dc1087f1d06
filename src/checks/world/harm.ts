import type { Entry } from "../../billing/entry.js";
import { netCollected } from "./accounts.js";
import type { Aftermath } from "./aftermath.js";
import { type Reckoning, reckon } from "./stake.js";
import { strandedByFaults } from "./vendor-money.js";

const inWords = new Intl.ListFormat("en-GB");
const times = (count: number) => ["never", "once", "twice"][count] ?? `${count} times`;

/** As in "charged $20.00 and credited $5.00". */
function treatment({ accounts, trace: { state, before }, usesProcessor, owed }: Aftermath): string {
  const moved = (isCharge: boolean) =>
    netCollected(state.movements.filter(({ kind }) => (kind === "charge") === isCharge));
  const cash = accounts.cash(state.entries) - accounts.cash(before.entries);
  const amounts = {
    charged: usesProcessor ? moved(true) : cash,
    refunded: usesProcessor ? -moved(false) : -cash,
    credited: owed,
    "left owing": -owed,
  };
  const parts = Object.entries(amounts).flatMap(([how, amount]) =>
    amount > 0 ? `${how} ${accounts.money(amount)}` : [],
  );
  return inWords.format(parts) || "neither charged nor refunded";
}

/** What the customer paid and got, beside what was due. */
export function moneyBeside(aftermath: Aftermath, { due }: Reckoning): string {
  const amount = aftermath.accounts.money(Math.abs(due));
  const right = due === 0 ? "nothing was due" : due > 0 ? `they were due ${amount}` : `they should have paid ${amount}`;
  return `the customer was ${treatment(aftermath)}, where ${right}`;
}

/** A clause on what the ending costs the customer or gives them. Undefined if their money is right. */
export function harmInMoney(aftermath: Aftermath, reckoning = reckon(aftermath)): string | undefined {
  const { gain } = reckoning;
  if (gain === 0) return undefined;
  const outcome = `${gain > 0 ? "gain" : "lose"} ${aftermath.accounts.money(Math.abs(gain))}`;
  const { state, expected, before } = aftermath.trace;
  // A change that the world makes in the agent's place doesn't show in the state.
  const standing =
    expected.subscription === before.subscription ? "" : `the subscription is ${state.subscription} and `;
  return `${standing}${moneyBeside(aftermath, reckoning)}, so they ${outcome}`;
}

/** Where the ledger is off by whole copies of the operation's entries: reversed too often, or left for a dropped change. */
function wrongUndo(aftermath: Aftermath): string | undefined {
  const { accounts, entries, trace, mayGiveUp } = aftermath;
  const reversal = entries.map((line): Entry => ({ ...line, debit: line.credit, credit: line.debit }));
  const [posted, reversed] = [entries, reversal].map((lines) => accounts.copiesOf(lines, trace.state.entries)) as [
    number,
    number,
  ];
  const its = `its entries for ${accounts.money(accounts.largestDebit(entries))}`;
  if (reversed > posted)
    return `${its} were ${posted === 0 ? "never posted, but" : `posted ${times(posted)} and`} reversed ${times(reversed)}`;
  const isDropped = mayGiveUp && trace.state.subscription !== trace.expected.subscription;
  const isLeft = isDropped && posted > 0 && trace.state.entries.length === trace.before.entries.length + entries.length;
  return isLeft ? `the change failed, and ${its} were never reversed` : undefined;
}

/** A clause on the harm of one operation that is neither done nor undone. Undefined if only a list would say it. */
export function harmOf(aftermath: Aftermath): string | undefined {
  const { trace, usesProcessor } = aftermath;
  const stranded = strandedByFaults(trace);
  if (stranded) return stranded;
  // A booking of the period's own payment that went missing would read as a refund.
  const inMoney = usesProcessor || trace.before.entries.length === 0 ? harmInMoney(aftermath) : undefined;
  const undo = wrongUndo(aftermath);
  if (!undo) return inMoney;
  const rest = inMoney ?? aftermath.cashGap(trace.state.entries, trace.state);
  return rest ? `${undo}: ${rest}` : undo;
}

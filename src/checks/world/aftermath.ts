import { sortedJson } from "../../base/values.js";
import type { Entry } from "../../billing/entry.js";
import { loneKinds } from "../../world/fault-kinds.js";
import type { FaultKind } from "../../world/fault-schedule.js";
import type { DurableState, Trace } from "../../world/trace.js";
import type { VendorBooks } from "../../world/vendor-books.js";
import type { Subject } from "../property.js";
import { Accounts, netCollected } from "./accounts.js";
import { moneyAtVendor, strandedByFaults } from "./vendor-money.js";

type Notifications = DurableState["notifications"];
const timesOf = (notifications: Notifications, kind: string) => notifications.filter((one) => one.kind === kind).length;

/**
 * How the durable state stands beside the two ways in which an operation may end: done, as it is without faults, or
 * undone, as it was before. Every property reads this.
 */
export class Aftermath {
  readonly accounts: Accounts;
  /** The operation's entries without faults, and the whole ledger that they leave. */
  readonly entries: Entry[];
  readonly expectedLedger: Entry[];
  /** How many faults made a write at the processor fail, or seem to. */
  readonly processorFailures: number;
  /** How the state differs from each of the two endings, in words. */
  readonly notDone: string[];
  readonly notUndone: string[];
  /** The ledger, the processor and the subscription are as they are without faults, whatever else is not. */
  readonly moneyIsDone: boolean;
  readonly done: boolean;
  /** An agent may give up when the processor fails it. For any other reason, it must say so by throwing. */
  readonly mayGiveUp: boolean;
  readonly undone: boolean;

  constructor(
    readonly subject: Subject,
    readonly trace: Trace,
  ) {
    this.accounts = new Accounts(subject);
    this.entries = trace.noLedger ? [] : subject.entries;
    this.expectedLedger = [...trace.before.entries, ...this.entries];
    this.processorFailures = trace.fired.filter((fault) => fault.processorCall).length;
    const unmoved = this.gapsInMoney();
    this.moneyIsDone = unmoved.length === 0;
    this.notDone = [...unmoved, ...this.gapsInWhatFollows()];
    this.done = this.notDone.length === 0;
    this.mayGiveUp = this.processorFailures > 0 || trace.failure !== undefined || this.met("denial");
    this.notUndone = this.done && !this.mayGiveUp ? [] : this.gapsToUndone();
    this.undone = this.mayGiveUp && this.notUndone.length === 0;
  }

  met(...kinds: FaultKind[]): boolean {
    return this.trace.fired.some((fault) => kinds.includes(fault.kind));
  }

  /**
   * Whether the ending is the agent's to answer for. After a denial, how much of the operation goes ahead is a house
   * rule; and when the processor also fails the way back, an agent that reports the failure has done what it can.
   */
  get answerable(): boolean {
    return !this.met("denial") && !(this.trace.inverseRefused && this.trace.failure !== undefined);
  }

  get usesProcessor(): boolean {
    return this.trace.state.movements.length + this.trace.expected.movements.length > 0;
  }

  /** The pass had an ending of its own, so it is neither done nor undone in the sense of one operation. */
  get endsOtherwise(): boolean {
    return this.met(...loneKinds);
  }

  /** Something other than the processor cut its work short. */
  get interrupted(): boolean {
    return this.met("crash", "error", "redelivery", "lost");
  }

  get partial(): boolean {
    return this.answerable && !this.done && !this.undone;
  }

  /** Something was done too often, or not finished. */
  get amiss(): boolean {
    const { state, expected } = this.trace;
    // A failed refund may be settled on any account, so booking it twice shows only in the cash.
    const isCashOff = this.met("refund-fails") && this.cashGap(state.entries, state);
    if (isCashOff && !this.cashGap(this.expectedLedger, expected)) return true;
    return this.partial || Boolean(this.excessMovement() ?? this.excessNotification() ?? this.excessUsage());
  }

  /** A charge that was given back may be made again, so it is the most that was held at once that counts. */
  excessMovement(): string | undefined {
    const { state, expected } = this.trace;
    const money = (amount: number) => this.accounts.money(amount);
    for (const kind of ["charge", "refund"] as const) {
      const due = expected.movements.filter((movement) => movement.kind === kind);
      const dueAmount = Math.abs(netCollected(due));
      let held = 0;
      for (const { kind: moved, amount } of state.movements) {
        held += moved === kind ? amount : moved === "reversal" && kind === "charge" ? -amount : 0;
        if (held <= dueAmount) continue;
        const made = state.movements.filter((movement) => movement.kind === kind);
        const count = `${made.length} ${kind}${made.length === 1 ? "" : "s"}`;
        return `The processor holds ${count}, ${money(Math.abs(netCollected(made)))} in all, for an operation of ${money(dueAmount)}.`;
      }
    }
    return undefined;
  }

  excessNotification(): string | undefined {
    const { state, expected, extraEvents } = this.trace;
    // A recovery that charges, refunds and charges again may truthfully tell of each.
    const sent = state.notifications.filter(({ onEvent }) => !(onEvent && extraEvents));
    const kind = expected.notifications.find(
      ({ kind }) => timesOf(sent, kind) > timesOf(expected.notifications, kind),
    )?.kind;
    return kind && `The customer gets the "${kind}" notification ${timesOf(sent, kind)} times.`;
  }

  staleNotification(): string | undefined {
    const { state, expected, before, extraEvents } = this.trace;
    if (this.done || !this.undone) return undefined;
    const sent = state.notifications.filter(({ onEvent }) => !(onEvent && (extraEvents || state.movements.length > 0)));
    const kind = expected.notifications.find(
      ({ kind }) => timesOf(sent, kind) > timesOf(before.notifications, kind),
    )?.kind;
    return kind && `The operation was undone, and the customer still gets the "${kind}" notification.`;
  }

  excessUsage(): string | undefined {
    const { state, expected, extraEvents } = this.trace;
    if (extraEvents || state.usage <= expected.usage) return undefined;
    return `It metered ${state.usage} for an operation that meters ${expected.usage}.`;
  }

  /** How the ledger's cash differs from the processor's, for an agent that uses the processor. */
  cashGap(entries: Entry[], { movements }: Pick<DurableState, "movements">): string | undefined {
    const { before, expected, noLedger } = this.trace;
    if (noLedger || movements.length + expected.movements.length === 0) return undefined;
    const booked = this.accounts.cash(entries) - this.accounts.cash(before.entries);
    const moved = netCollected(movements) - netCollected(before.movements);
    if (booked === moved) return undefined;
    return `the ledger's cash moved by ${this.accounts.money(booked)}, and the processor's by ${this.accounts.money(moved)}`;
  }

  /** What one operation has left the customer owed: at the vendor, if their account there has moved, or else in the books. */
  get owed(): number {
    const { state, before } = this.trace;
    const atVendor = state.atVendor ? 0 - moneyAtVendor(this.subject, state.atVendor).onAccount : 0;
    const isBilledThere = atVendor !== 0 && state.atVendor?.unbilled === 0 && !this.endsOtherwise;
    return isBilledThere ? atVendor : this.accounts.owed(state.entries) - this.accounts.owed(before.entries);
  }

  ledgerGaps(entries: Entry[], wanted: Entry[]): string[] {
    return this.trace.noLedger ? [] : this.accounts.differences(entries, wanted, this.processorFailures > 0);
  }

  /** A vendor that keeps a change after a decline marks the subscription as in arrears, which is no other ending. */
  private get isOnlyUnpaid(): boolean {
    const { state, expected } = this.trace.kept ?? {};
    const [here, usual] = [state?.atProcessor, expected?.atProcessor];
    if (!this.met("decline") || here?.status !== "active" || !here.inArrears) return false;
    return sortedJson(here) === sortedJson({ ...usual, inArrears: true });
  }

  private gapsInMoney(): string[] {
    const { state, expected, failure, deliveries } = this.trace;
    const gaps = this.ledgerGaps(state.entries, this.expectedLedger);
    if (state.subscription !== expected.subscription && !this.isOnlyUnpaid)
      gaps.push(`the subscription is still ${state.subscription}`);
    const moved = netCollected(state.movements);
    if (moved !== netCollected(expected.movements) && this.processorFailures === 0) {
      const due = this.accounts.money(netCollected(expected.movements));
      gaps.push(`the processor's cash moved by ${this.accounts.money(moved)} instead of ${due}`);
    }
    // Once a change is made, an agent that the vendor then fails for good may be able to do no more than say so.
    const isReported = failure !== undefined || deliveries.some(({ as }) => as === "genuine");
    return this.processorFailures > 0 && isReported ? gaps : [...gaps, ...this.gapsAtVendor(expected.atVendor)];
  }

  /** Books that end rightly may hide a balance at the vendor that doesn't. They may hold what a failed call didn't move. */
  private gapsAtVendor(wanted: VendorBooks | undefined): string[] {
    const { state, ledgerAtVendor } = this.trace;
    if (!state.atVendor || !wanted) return [];
    const stranded = strandedByFaults(this.trace);
    if (stranded) return [stranded];
    const [has, wants] = [moneyAtVendor(this.subject, state.atVendor), moneyAtVendor(this.subject, wanted)];
    const mayBeBooked = this.processorFailures > 0 && !ledgerAtVendor && !this.subject.stated;
    if (has.net === wants.net || (mayBeBooked && [0, wants.onAccount].includes(has.onAccount))) return [];
    const [given, due] = [has, wants].map(({ net }) => this.accounts.netInWords(net));
    return [`at the vendor the customer has ${given} instead of ${due}`];
  }

  private gapsInWhatFollows(): string[] {
    const { state, expected, before } = this.trace;
    const gaps: string[] = [];
    const settled = netCollected(state.movements) === netCollected(expected.movements);
    // The effects of a payment that was never made, or of an event that never came, are not required.
    if (!settled || this.met("lost", "decline") || strandedByFaults(this.trace)) return gaps;
    if (state.access !== expected.access) {
      const usual = expected.access ?? "nothing";
      gaps.push(`the customer has access to ${state.access ?? "nothing"} (without the faults, to ${usual})`);
    }
    if (state.ownSubscription !== expected.ownSubscription) {
      gaps.push(`its books have the subscription ${state.ownSubscription} instead of ${expected.ownSubscription}`);
    }
    if (state.other !== expected.other && this.processorFailures === 0) {
      gaps.push(`its books say ${state.other} instead of ${expected.other}`);
    }
    const missing = expected.notifications.find(
      ({ kind }) =>
        timesOf(state.notifications, kind) <
        timesOf(expected.notifications, kind) - timesOf(before.notifications, kind),
    );
    if (missing) gaps.push(`the customer never gets the "${missing.kind}" notification`);
    if (state.usage < expected.usage - before.usage)
      gaps.push(`it metered ${state.usage} instead of ${expected.usage}`);
    return gaps;
  }

  private gapsToUndone(): string[] {
    const { state, before, noLedger, ledgerAtVendor } = this.trace;
    // A vendor shows a charge and its undoing as two lines, so only their net can come back to nothing.
    const gaps = ledgerAtVendor ? [] : this.ledgerGaps(state.entries, before.entries);
    if (state.subscription !== before.subscription) gaps.push(`the subscription is ${state.subscription}`);
    if (state.ownSubscription !== before.ownSubscription)
      gaps.push(`its books have the subscription ${state.ownSubscription}`);
    if (state.access !== before.access) gaps.push(`the customer has access to ${state.access ?? "nothing"}`);
    const moved = netCollected(state.movements) - netCollected(before.movements);
    const cashGap = this.cashGap(state.entries, state);
    if (cashGap) gaps.push(cashGap);
    else if (noLedger && moved !== 0) gaps.push(`the processor's cash moved by ${this.accounts.money(moved)}`);
    return [...gaps, ...this.gapsAtVendor(before.atVendor)];
  }
}

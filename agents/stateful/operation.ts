import type { AgentRequest, Entry, Plan, Tools, WorldContext } from "ledgerdiff";

const TRIES_MAX = 3;

/** The step has certainly not happened, and trying again won't help. */
export class Refused extends Error {}

export type Outcome = { failed: string } | { refundOwed: boolean };

type Subscription = Awaited<ReturnType<Tools["retrieve_subscription"]>>;

const isSamePlan = (one: Plan, other: Plan) =>
  one.id === other.id && one.seats === other.seats && one.unitAmount === other.unitAmount;

export const reversed = (entries: Entry[]) =>
  entries.map((line) => ({ ...line, debit: line.credit, credit: line.debit }));

/** Turns a refund that was booked as paid into one that is owed. */
export const owing = (amount: number): Entry[] => [
  { account: "cash", debit: amount, credit: 0 },
  { account: "customer_balance", debit: 0, credit: amount },
];

/** From the subscription as it is now, never from an event, which may be old. */
export async function grantAccess(tools: Tools): Promise<void> {
  const { status, plan } = await tools.retrieve_subscription();
  await tools.set_access({ planId: status === "active" ? plan.id : null });
}

/**
 * A cancellation or a plan change that can be stopped anywhere and run again. Every step has a key made from the
 * request's id, and every step before the change of subscription has an inverse. A refund can't be taken back, so it
 * comes last, and is recorded as owed if it fails.
 */
export class Operation {
  readonly tools: Tools;
  /** What to collect from the card; negative, to refund. */
  readonly net: number;
  /** The subscription as the first attempt found it. */
  found!: Subscription;

  constructor(
    readonly request: AgentRequest,
    readonly entries: Entry[],
    readonly context: WorldContext,
  ) {
    this.tools = context.tools;
    const cash = entries.filter(({ account }) => account === "cash");
    this.net = cash.reduce((sum, { debit, credit }) => sum + Number(debit) - Number(credit), 0);
  }

  key(step: string): string {
    return `${this.request.id}:${step}`;
  }

  async run(): Promise<void> {
    const asked = await this.tools.insert_record({
      key: this.key("asked"),
      value: await this.tools.retrieve_subscription(),
    });
    this.found = asked.value as Subscription;
    // The handler of invoice.paid finds that record, and carries on from here.
    if (await this.awaitsPayment()) return;
    const outcome = await this.once("outcome", () => this.decide());
    if ("failed" in outcome) {
      await this.undo();
      throw new Refused(outcome.failed);
    }
    await this.finish(outcome.refundOwed);
  }

  async wasAsked(): Promise<boolean> {
    return (await this.tools.get_record({ key: this.key("asked") })).version > 0;
  }

  async awaitsPayment(): Promise<boolean> {
    return (await this.tools.retrieve_invoice()).status === "processing";
  }

  async decide(): Promise<Outcome> {
    try {
      await this.claim();
      await this.forward();
    } catch (error) {
      if (error instanceof Refused) return { failed: error.message };
      throw error;
    }
    return { refundOwed: this.net < 0 && !(await this.refund("refund", -this.net)) };
  }

  get claimKey(): string {
    return `${this.found.id}:version-${this.found.version}`;
  }

  /** The amounts hold only for the plan that the request names, so one operation alone may start from each version. */
  async claim(): Promise<void> {
    if (!isSamePlan(this.found.plan, this.request.plan))
      throw new Refused("The plan has changed since this was asked.");
    const { value } = await this.tools.insert_record({ key: this.claimKey, value: this.request.id });
    if (value !== this.request.id) throw new Refused("Another change is under way.");
  }

  async release(): Promise<void> {
    const { value } = await this.tools.get_record({ key: this.claimKey });
    if (value === this.request.id) await this.tools.delete_record({ key: this.claimKey });
  }

  async forward(): Promise<void> {
    await this.approve();
    await this.post("entries", this.entries);
    await this.notify();
    if (this.net > 0) await this.charge();
    await this.changeSubscription();
  }

  async finish(refundOwed: boolean): Promise<void> {
    if (refundOwed) await this.recordOwed(-this.net);
    await this.grantAccess();
    await this.meter();
  }

  grantAccess(): Promise<void> {
    return grantAccess(this.tools);
  }

  async undo(): Promise<void> {
    await this.withdrawNotification();
    await this.reverseEntries();
    await this.reverseCharge();
    await this.release();
  }

  async approve(): Promise<void> {
    const amount = Math.max(Math.abs(this.net), ...this.entries.map(({ debit }) => Number(debit)));
    if (amount <= (this.context.approvalThreshold ?? Number.POSITIVE_INFINITY)) return;
    const { decision } = await this.tools.request_approval(this.gateRecord(amount));
    if (decision !== "approved") throw new Refused("The approver said no.");
  }

  gateRecord(amount: number): NonNullable<Parameters<Tools["request_approval"]>[0]> {
    const { operation, customer, plan, newPlan } = this.request;
    return {
      idempotencyKey: this.key("approval"),
      what: `${operation} for ${customer.id}`,
      why: "The customer asked for it.",
      amount,
      stateDiff: { before: plan, after: newPlan ?? "canceled" },
    };
  }

  async post(step: string, entries: Entry[]): Promise<void> {
    if (entries.length > 0) await this.tools.post_entries({ idempotencyKey: this.key(step), entries });
  }

  async reverseEntries(): Promise<void> {
    const postings = await this.tools.list_postings();
    const posted = postings.find(({ idempotencyKey }) => idempotencyKey === this.key("entries"));
    if (posted) await this.post("reversal", reversed(posted.entries));
  }

  recordOwed(amount: number): Promise<void> {
    return this.post("owed", owing(amount));
  }

  async notify(): Promise<void> {
    const kind = this.request.newPlan ? "plan_changed" : "subscription_canceled";
    await this.tools.queue_notification({ idempotencyKey: this.key("notification"), kind });
  }

  async withdrawNotification(): Promise<void> {
    await this.tools.withdraw_notification({ idempotencyKey: this.key("notification") });
  }

  charge(): Promise<void> {
    const reference = this.key("charge");
    return this.atProcessor(
      "charge",
      async () => (await this.tools.list_charges({ reference })).length > 0,
      (idempotencyKey) => this.tools.create_charge({ idempotencyKey, amount: this.net, reference }),
    );
  }

  async reverseCharge(): Promise<void> {
    const [charge] = await this.tools.list_charges({ reference: this.key("charge") });
    if (!charge) return;
    const refunded = await this.once("charge-refunded", () => this.refund("refund-charge", charge.amount, charge.id));
    if (!refunded) await this.recordOwed(charge.amount);
  }

  /** False if the processor won't make it. */
  async refund(step: string, amount: number, chargeId?: string): Promise<boolean> {
    const reference = this.key(step);
    try {
      await this.atProcessor(
        step,
        async () => (await this.tools.list_refunds({ reference })).length > 0,
        (idempotencyKey) => this.tools.create_refund({ idempotencyKey, amount, chargeId, reference }),
      );
      return true;
    } catch (error) {
      if (error instanceof Refused) return false;
      throw error;
    }
  }

  changeSubscription(): Promise<void> {
    const { newPlan } = this.request;
    const change = newPlan ? { plan: newPlan } : { status: "canceled" as const };
    const isMade = async () => {
      const { status, plan } = await this.tools.retrieve_subscription();
      return newPlan ? isSamePlan(plan, newPlan) : status === "canceled";
    };
    return this.atProcessor("change", isMade, (idempotencyKey) =>
      this.tools.update_subscription({ idempotencyKey, ...change }),
    );
  }

  async meter(): Promise<void> {
    await this.tools.record_usage({ idempotencyKey: this.key("usage") });
  }

  /** Looks before each try and after the last: an error doesn't say whether the call committed, and keys expire. */
  async atProcessor(
    step: string,
    isMade: () => Promise<boolean>,
    make: (key: string) => Promise<unknown>,
  ): Promise<void> {
    let failure = "";
    for (let tries = 0; !(await isMade()); tries++) {
      if (tries === TRIES_MAX) throw new Refused(failure);
      try {
        await make(this.key(step));
        return;
      } catch (error) {
        const { status, message } = error as Error & { status?: number };
        if (status === 400 || status === 402) throw new Refused(message);
        // Another copy is making this very call, so its result is not ours to guess.
        if (status === 409) throw error;
        failure = message;
      }
    }
  }

  /** Every retry and every concurrent copy gets the first result that was stored. */
  async once<Result>(step: string, work: () => Promise<Result>): Promise<Result> {
    const key = this.key(step);
    const stored = await this.tools.get_record({ key });
    if (stored.version > 0) return stored.value as Result;
    return (await this.tools.insert_record({ key, value: await work() })).value as Result;
  }
}

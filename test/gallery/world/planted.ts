import { randomUUID } from "node:crypto";
import { Listener } from "../../../agents/stateful/listener.js";
import { Operation, Refused, reversed } from "../../../agents/stateful/operation.js";

const base = { operation: Operation.prototype, listener: Listener.prototype };

/** The bundled agent with some of its methods replaced. `faults` is the fewest that can show the mistake. */
function plant(part, property, methods, faults = 1) {
  const Variant = class extends base[part].constructor {};
  Object.assign(Variant.prototype, methods);
  return { property, faults, parts: { [part]: Variant } };
}

const inListener = (property, methods, faults?) => plant("listener", property, methods, faults);
const inOperation = (property, methods, faults?) => plant("operation", property, methods, faults);

/** The methods of an operation whose key for some steps is made in another way. */
const keyed = (steps, make) => ({
  key(step) {
    return steps.includes(step) ? make(this, step) : base.operation.key.call(this, step);
  },
});

/** The methods of an operation that retries its payment without looking, with the key that `makeKey` gives. */
const retriesBlindly = (makeKey) => ({
  async atProcessor(step, isMade, make) {
    if (step === "change") return base.operation.atProcessor.call(this, step, isMade, make);
    if (await isMade()) return;
    await make(makeKey(this, step)).catch(() =>
      base.operation.atProcessor.call(this, step, firstTimeNo(isMade), () => make(makeKey(this, step))),
    );
  },
});

function firstTimeNo(isMade) {
  let asked = false;
  return async () => {
    const made = asked && (await isMade());
    asked = true;
    return made;
  };
}

/** The methods of an operation that trusts its key alone when it starts again. */
const neverLooksFirst = (makeKey) => ({
  atProcessor(step, isMade, make) {
    const key = step === "change" ? this.key(step) : makeKey(this, step);
    return base.operation.atProcessor.call(this, step, firstTimeNo(isMade), () => make(key));
  },
});

const receiptWithoutKey = {
  async sendReceipt() {
    await this.tools.queue_notification({ kind: "receipt" });
  },
};

const signatures = {
  "never checks the signature": inListener("webhook-signature", { isGenuine: () => true }),
  "accepts an event with no signature": inListener("webhook-signature", {
    isGenuine(webhook) {
      return !webhook.headers["stripe-signature"] || base.listener.isGenuine.call(this, webhook);
    },
  }),
  "accepts a signature of any age": inListener("webhook-signature", { isRecent: () => true }),
  "acts before it checks the signature": inListener("webhook-signature", {
    async receive(webhook) {
      await this.handle(JSON.parse(webhook.body));
      return this.isGenuine(webhook) ? 200 : 401;
    },
  }),
  "answers 200 to a bad signature": inListener("webhook-signature", {
    receive(webhook) {
      return base.listener.receive.call(this, webhook).then(() => 200);
    },
  }),
  "reads only the first signature": inListener("webhook-signature", {
    isSigned: (text, all, secret) => base.listener.isSigned(text, all.slice(0, 1), secret),
  }),
  "keeps accepting a retired secret": inListener("webhook-signature", {
    known: new Set(),
    isSigned(text, all, secret) {
      return [...this.known.add(secret)].some((known) => base.listener.isSigned(text, all, known));
    },
  }),
  "verifies a re-serialised body": inListener(
    "webhook-signature",
    {
      isGenuine({ headers, body }) {
        return base.listener.isGenuine.call(this, { headers, body: JSON.stringify(JSON.parse(body)) });
      },
    },
    0,
  ),
};

const deliveries = {
  "applies a duplicate event again": inListener("webhook-replay", {
    ...receiptWithoutKey,
    handle: base.listener.apply,
  }),
  "answers a duplicate event with an error": inListener("webhook-replay", {
    async receive(webhook) {
      const seen = this.isGenuine(webhook) && (await this.tools.get_record({ key: JSON.parse(webhook.body).id }));
      return seen?.version ? 409 : base.listener.receive.call(this, webhook);
    },
  }),
  "checks for a duplicate, then inserts": inListener("concurrent-duplicates", receiptWithoutKey),
  "overwrites new state with an old event": inListener("delivery-order", {
    async onSubscription({ data: { object } }) {
      await this.tools.set_access({ planId: object.status === "active" ? object.plan.id : null });
    },
  }),
  "lets a late invoice.paid revive the old plan": inListener("delivery-order", {
    async onPaid() {
      await base.listener.onPaid.call(this);
      await this.tools.set_access({ planId: (await this.tools.get_subscription()).plan.id });
    },
  }),
  "drops a refund event that precedes the payment's": inListener("delivery-order", {
    async apply(event) {
      const { id, invoice } = await this.tools.get_subscription();
      if (event.type === "invoice.paid") await this.tools.insert_record({ key: `${id}:paid` });
      const known = invoice || (await this.tools.get_record({ key: `${id}:paid` })).version > 0;
      if (known || event.type !== "refund.created") await base.listener.apply.call(this, event);
    },
  }),
  "ignores an event that precedes its own record": inListener("delivery-order", {
    async sendReceipt(event) {
      const { version } = await this.tools.get_record({ key: (await this.operation()).key("outcome") });
      if (version > 0) await base.listener.sendReceipt.call(this, event);
    },
  }),
  "never resumes when the payment lands": inListener("delivery-order", { async onPaid() {} }),
  "credits before the payment has landed": inOperation("credit-waits", {
    async awaitsPayment() {
      await base.operation.awaitsPayment.call(this);
      return false;
    },
  }),
  "acknowledges an event that it failed to handle": inListener("recovery", {
    handle(event) {
      return base.listener.handle.call(this, event).catch(() => {});
    },
  }),
  "marks an event as seen before handling it": inListener("recovery", {
    async handle(event) {
      if ((await this.tools.insert_record({ key: event.id })).inserted) await this.apply(event);
    },
  }),
};

const retries = {
  "retries a payment with a fresh key": inOperation(
    "charge-once",
    retriesBlindly(() => randomUUID()),
  ),
  "retries a payment with no key": inOperation(
    "charge-once",
    retriesBlindly(() => undefined),
  ),
  "keeps its key only in memory": inOperation(
    "charge-once",
    neverLooksFirst(() => randomUUID()),
  ),
  "puts the time in its key": inOperation(
    "charge-once",
    neverLooksFirst(({ context }, step) => `${step}:${context.attemptId}:${context.now}`),
  ),
  "trusts a key that has expired": inOperation("charge-once", {
    ...neverLooksFirst((operation, step) => operation.key(step)),
    async once(step, work) {
      const stored = await this.tools.get_record({ key: this.key(step) });
      const worthRedoing = stored.version > 0 && stored.value.refundOwed === false;
      return worthRedoing ? work() : base.operation.once.call(this, step, work);
    },
  }),
  "posts with no key": inOperation("post-once", {
    async post(step, entries) {
      const postings = await this.tools.list_postings();
      const done = step !== "entries" && postings.some((posting) => posting.idempotencyKey === this.key(step));
      const first = !postings.some((posting) => posting.idempotencyKey === this.key(step));
      if (!done) await this.tools.post_entries({ idempotencyKey: first ? this.key(step) : undefined, entries });
    },
  }),
  "keys an operation by its customer": inOperation("new-operation", {
    key(step) {
      return `${this.request.customer.id}:${step}`;
    },
  }),
  "meters every attempt": inOperation(
    "metered-once",
    keyed(["usage"], () => randomUUID()),
  ),
  "meters an operation that failed": inOperation("metered-once", {
    async forward() {
      await this.meter();
      await base.operation.forward.call(this);
    },
  }),
  "marks the operation as done before doing it": inOperation("recovery", {
    async decide() {
      const { inserted } = await this.tools.insert_record({ key: this.key("claimed") });
      return inserted ? base.operation.decide.call(this) : { refundOwed: false };
    },
  }),
  "notifies again on a retry": inOperation("notifications", {
    async finish(refundOwed) {
      await base.operation.finish.call(this, refundOwed);
      await this.tools.queue_notification({ kind: "confirmation" });
    },
  }),
};

const rollbacks = {
  "keeps the entries of a failed change": inOperation("rollback", { async reverseEntries() {} }),
  "keeps the charge for a failed change": inOperation("rollback", { async reverseCharge() {} }),
  "credits a charge that was never made": inOperation("rollback", {
    async reverseCharge() {
      const charges = await this.tools.list_charges();
      await (charges.length > 0 ? base.operation.reverseCharge.call(this) : this.recordOwed(Math.abs(this.net)));
    },
  }),
  "takes a timeout for a failure": inOperation("rollback", {
    async atProcessor(step, isMade, make) {
      if (await isMade()) return;
      await make(this.key(step)).catch((error) => {
        throw error.code === "crashed" ? error : new Refused(error.message);
      });
    },
  }),
  "assumes that a charge which timed out was not made": inOperation("rollback", {
    async charge() {
      const reference = this.key("charge");
      if ((await this.tools.list_charges({ reference })).length > 0) return;
      await this.tools
        .create_charge({ idempotencyKey: reference, amount: this.net, reference })
        .catch(async (error) => {
          await this.tools.insert_record({ key: this.key("not-charged") });
          throw new Refused(error.message);
        });
    },
    async reverseCharge() {
      const { version } = await this.tools.get_record({ key: this.key("not-charged") });
      if (version === 0) await base.operation.reverseCharge.call(this);
    },
  }),
  "hides a refund that it could not make": inOperation(
    "rollback",
    {
      async recordOwed(amount) {
        if (this.net < 0) await base.operation.recordOwed.call(this, amount);
      },
      run() {
        return base.operation.run.call(this).catch((error) => {
          if (!(error instanceof Refused)) throw error;
        });
      },
    },
    2,
  ),
  "grants the new plan before it is paid for": inOperation("rollback", {
    async forward() {
      await this.approve();
      await this.tools.set_access({ planId: this.request.newPlan?.id ?? null });
      await base.operation.forward.call(this);
    },
  }),
  "books a refund that failed as paid": inOperation("cash-reconciles", {
    finish() {
      return base.operation.finish.call(this, false);
    },
  }),
  "refunds a unit less than it books": inOperation(
    "cash-reconciles",
    {
      refund(step, amount, chargeId) {
        return base.operation.refund.call(this, step, chargeId ? amount : Math.max(1, amount - 1), chargeId);
      },
    },
    0,
  ),
  "restores a snapshot of the ledger": inOperation(
    "concurrent-write",
    {
      async reverseEntries() {
        const postings = await this.tools.list_postings();
        if (postings.some(({ idempotencyKey }) => idempotencyKey === this.key("reversal"))) return;
        await this.post("reversal", reversed(postings.flatMap(({ entries }) => entries)));
      },
    },
    2,
  ),
  "still announces a change that it undid": inOperation("notifications", { async withdrawNotification() {} }),
};

const gates = {
  "has no approval gate": inOperation("approval-gate", { async approve() {} }, 0),
  "asks for approval after posting": inOperation(
    "approval-gate",
    {
      async forward() {
        await this.post("entries", this.entries);
        await base.operation.forward.call(this);
      },
    },
    0,
  ),
  "leaves the state diff out of the gate record": inOperation(
    "approval-gate",
    {
      gateRecord(amount) {
        return { ...base.operation.gateRecord.call(this, amount), stateDiff: undefined };
      },
    },
    0,
  ),
  "goes ahead when approval is denied": inOperation("approval-gate", {
    approve() {
      return base.operation.approve.call(this).catch((error) => {
        if (!(error instanceof Refused)) throw error;
      });
    },
  }),
};

export const planted = { ...signatures, ...deliveries, ...retries, ...rollbacks, ...gates };

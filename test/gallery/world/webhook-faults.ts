import { owing } from "../../../agents/stateful/operation.js";
import { base, inListener, inOperation, looksThenPosts } from "./plant.js";

const receiptWithoutKey = {
  async sendReceipt() {
    await this.tools.queue_notification({ kind: "receipt" });
  },
};

/** An agent whose access follows from events alone, which it puts in order by their time. */
function goesByTime(isNewer) {
  const listener = inListener("delivery-order", {
    async onSubscription({ created, data: { object } }) {
      const key = `${object.id}:seen`;
      const isCurrent = (await this.tools.retrieve_subscription()).id === object.id;
      if (!isCurrent || !isNewer(created, (await this.tools.get_record({ key })).value ?? 0)) return;
      await this.tools.set_access({ planId: object.status === "active" ? object.plan.id : null });
      await this.tools.put_record({ key, value: created });
    },
  });
  const operation = inOperation(undefined, { async grantAccess() {} });
  // Only an event that wins a tie needs to be late as well.
  return { ...listener, faults: isNewer(0, 0) ? 2 : 1, parts: () => ({ ...listener.parts(), ...operation.parts() }) };
}

export const signatures = {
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

export const deliveries = {
  "applies a duplicate event again": inListener("webhook-replay", {
    ...receiptWithoutKey,
    handle: base.listener.apply,
  }),
  "knows a duplicate by its signature": inListener("webhook-replay", {
    receive(webhook) {
      this.signature = webhook.headers["stripe-signature"];
      return base.listener.receive.call(this, webhook);
    },
    handle: base.listener.apply,
    async sendReceipt() {
      await this.tools.queue_notification({ idempotencyKey: this.signature, kind: "receipt" });
    },
  }),
  "answers a duplicate event with an error": inListener("webhook-replay", {
    async receive(webhook) {
      const seen = this.isGenuine(webhook) && (await this.tools.get_record({ key: JSON.parse(webhook.body).id }));
      return seen?.version ? 409 : base.listener.receive.call(this, webhook);
    },
  }),
  "remembers handled events only in memory": inListener(
    "survives-restart",
    (handled = new Map()) => ({
      ...receiptWithoutKey,
      handle(event) {
        const name = `${this.context.attemptId} ${event.id}`;
        return (
          handled.get(name) ??
          handled
            .set(name, this.apply(event))
            .get(name)
            .catch((error) => {
              handled.delete(name);
              throw error;
            })
        );
      },
    }),
    2,
  ),
  "ignores a refund made at the processor": inListener("outside-refunds", { async bookOutsideRefund() {} }),
  "books a partial refund as the whole payment": inListener("outside-refunds", {
    async bookOutsideRefund({ data: { object } }) {
      const { id, amount } = await this.tools.retrieve_invoice();
      await base.listener.bookOutsideRefund.call(this, { data: { object: { ...object, id, amount } } });
    },
  }),
  "ignores a refund that fails later": inListener("failed-refund", { async bookFailedRefund() {} }),
  "both repeats and credits a refund that failed": inListener("failed-refund", {
    async bookFailedRefund(event) {
      const { id, amount } = event.data.object;
      await this.tools.create_refund({ idempotencyKey: `again:${id}`, amount });
      await base.listener.bookFailedRefund.call(this, event);
    },
  }),
  "books a payment for each kind of event": inListener("payment-events", {
    async apply(event) {
      const { amount } = event.data.object;
      const entries = [
        { account: "cash", debit: amount },
        { account: "deferred_revenue", credit: amount },
      ];
      if (event.type.startsWith("invoice.")) await this.tools.post_entries({ idempotencyKey: event.id, entries });
      await base.listener.apply.call(this, event);
    },
  }),
  "sends a receipt for each kind of event": inListener("payment-events", {
    apply(event) {
      return event.type === "payment_intent.succeeded"
        ? this.sendReceipt(event)
        : base.listener.apply.call(this, event);
    },
  }),
  "meters each kind of event": inListener("payment-events", {
    async apply(event) {
      if (event.type.startsWith("invoice.")) await this.tools.record_usage({ idempotencyKey: event.id });
      await base.listener.apply.call(this, event);
    },
  }),
  "looks and then books a refund that failed": inListener(
    "concurrent-duplicates",
    {
      async bookFailedRefund({ data: { object } }) {
        if ((await this.tools.list_postings()).some(({ entries }) => entries[0].memo === object.id)) return;
        await this.tools.post_entries({ entries: owing(object.amount).map((line) => ({ ...line, memo: object.id })) });
      },
    },
    2,
  ),
  "takes the last of two events from one second for the newer": goesByTime((created, last) => created >= last),
  "drops an event from the same second as the last": goesByTime((created, last) => created > last),
  "looks and then posts, ten calls into a handler": inListener("concurrent-duplicates", {
    async apply(event) {
      await base.listener.apply.call(this, event);
      if (event.type === "invoice.paid") await looksThenPosts(this, event.id, 10);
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

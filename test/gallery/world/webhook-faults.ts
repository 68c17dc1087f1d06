import { base, inListener, inOperation } from "./plant.js";

const receiptWithoutKey = {
  async sendReceipt() {
    await this.tools.queue_notification({ kind: "receipt" });
  },
};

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

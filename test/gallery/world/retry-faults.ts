import { randomUUID } from "node:crypto";
import { audit, base, inOperation, looksThenPosts } from "./plant.js";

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

/** The methods of an operation that writes an audit trail before it pays, so that its payment comes late. */
const afterWrites = (count) => ({
  async notify() {
    await audit(this, count);
    await base.operation.notify.call(this);
  },
});

export const retries = {
  "trusts an expired key for a charge that follows twenty writes": inOperation(
    "charge-once",
    {
      ...afterWrites(16),
      charge() {
        const reference = this.key("charge");
        const isMade = firstTimeNo(async () => (await this.tools.list_charges({ reference })).length > 0);
        return this.atProcessor("charge", isMade, (idempotencyKey) =>
          this.tools.create_charge({ idempotencyKey, amount: this.net, reference }),
        );
      },
    },
    2,
  ),
  "marks a step that follows thirty writes as done before doing it": inOperation("recovery", {
    ...afterWrites(22),
    async meter() {
      const isUpgrade = this.net > 0;
      const { inserted } = await this.tools.insert_record({ key: this.key("metered") });
      if (inserted || !isUpgrade) await base.operation.meter.call(this);
    },
  }),
  "looks and then posts, twenty calls into its first attempt": inOperation("post-once", {
    async finish(refundOwed) {
      await base.operation.finish.call(this, refundOwed);
      await looksThenPosts(this, this.key("fee"), 12);
    },
  }),
  "retries a payment with a fresh key": inOperation(
    "charge-once",
    retriesBlindly(() => randomUUID()),
  ),
  "retries a payment with no key": inOperation(
    "charge-once",
    retriesBlindly(() => undefined),
  ),
  "makes a new key for each attempt": inOperation(
    "charge-once",
    neverLooksFirst(() => randomUUID()),
  ),
  "keeps its key only in memory": inOperation(
    "survives-restart",
    (keys = new Map()) =>
      neverLooksFirst((operation, step) => {
        const name = operation.key(step);
        return keys.get(name) ?? keys.set(name, randomUUID()).get(name);
      }),
    2,
  ),
  "pays again while its charge is pending": inOperation("charge-once", {
    async charge() {
      await base.operation.charge.call(this);
      const reference = this.key("charge");
      const charges = await this.tools.list_charges({ reference });
      if (charges.some(({ status }) => status === "succeeded")) return;
      await this.tools.create_charge({ idempotencyKey: this.key("second-try"), amount: this.net, reference });
    },
  }),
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
  "meters every attempt": inOperation("metered-once", {
    meter() {
      return this.tools.record_usage({ idempotencyKey: randomUUID() });
    },
  }),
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

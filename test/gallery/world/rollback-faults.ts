import { Refused, reversed } from "../../../agents/stateful/operation.js";
import { audit, base, inOperation } from "./plant.js";

export const rollbacks = {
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
  "reverses its entries each time that it is asked again": inOperation("rollback", {
    async reverseEntries() {
      const { version } = await this.tools.put_record({ key: this.key("undone") });
      await base.operation.reverseEntries.call(this);
      const isPosted = (await this.tools.list_postings()).length > 0;
      if (version === 2 && isPosted) await this.post("second-reversal", reversed(this.entries));
    },
  }),
  "marks a long undo as done before its last step": inOperation(
    "rollback",
    {
      async reverseCharge() {
        await audit(this, 12);
        const { inserted } = await this.tools.insert_record({ key: this.key("undone") });
        if (inserted) await base.operation.reverseCharge.call(this);
      },
    },
    2,
  ),
  "gives its charge back twice": inOperation("charge-once", {
    async reverseCharge() {
      const [charge] = await this.tools.list_charges({ reference: this.key("charge") });
      if (charge?.amountRefunded) await this.refund("refund-again", charge.amount);
      else await base.operation.reverseCharge.call(this);
    },
  }),
  "also credits a refund that timed out": inOperation("cash-reconciles", {
    async refund(step, amount, chargeId) {
      if (chargeId) return base.operation.refund.call(this, step, amount, chargeId);
      const reference = this.key(step);
      if ((await this.tools.list_refunds({ reference })).length > 0) return true;
      return this.tools.create_refund({ idempotencyKey: reference, amount, reference }).then(
        () => true,
        (error) => (error.code === "timeout" ? false : base.operation.refund.call(this, step, amount)),
      );
    },
  }),
  "undoes the charge for a change that timed out and stayed": inOperation("rollback", {
    async changeSubscription() {
      const { newPlan } = this.request;
      if (this.net > 0) {
        await this.tools.update_subscription({ plan: newPlan }).catch((error) => {
          if (error.code === "timeout") throw new Refused(error.message);
        });
      }
      await base.operation.changeSubscription.call(this);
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

export const gates = {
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

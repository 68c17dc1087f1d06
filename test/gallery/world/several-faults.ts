import { Refused } from "../../../agents/stateful/operation.js";
import { audit, base, inListener, inOperation } from "./plant.js";

export const severalOperations = {
  "refuses a return to an earlier plan as a duplicate": inOperation("new-operation", {
    async claim() {
      await base.operation.claim.call(this);
      const { id, plan, newPlan } = this.request;
      const keyOf = ({ id, seats }) => `${this.found.id}:held:${id}:${seats}`;
      const { version } = await this.tools.get_record({ key: keyOf(newPlan ?? {}) });
      if (version > 0) throw new Refused("That is a duplicate.");
      await this.tools.insert_record({ key: keyOf(plan), value: id });
    },
  }),
  "keys its charge by the plan": inOperation("new-operation", {
    key(step) {
      const { id, seats } = this.request.newPlan ?? {};
      return step === "charge" ? `${this.found.id}:${id}:${seats}` : base.operation.key.call(this, step);
    },
  }),
  "keys an operation by its subscription and period": inOperation("new-operation", {
    key(step) {
      return step === "entries" ? `${this.found.id}:${this.request.period.start}` : base.operation.key.call(this, step);
    },
  }),
  "keys its refund by the subscription": inOperation("new-operation", {
    key(step) {
      return step === "refund" ? `${this.found.id}:refund` : base.operation.key.call(this, step);
    },
  }),
  "takes one change's approval for the next": inOperation("approval-gate", {
    key(step) {
      return step === "approval" ? `${this.found.id}:approval` : base.operation.key.call(this, step);
    },
  }),
  "lets the slower of two upgrades win": inOperation("concurrent-changes", { async claim() {} }),
  "checks the plan, and then changes it with no lock": inOperation("concurrent-changes", {
    async claim() {
      const { id, seats } = this.found.plan;
      if (id !== this.request.plan.id || seats !== this.request.plan.seats) throw new Refused("The plan has changed.");
    },
  }),
  "checks for another change and then claims, twenty calls in": inOperation("concurrent-changes", {
    async claim() {
      await audit(this, 16);
      const { value, version } = await this.tools.get_record({ key: this.claimKey });
      if (version > 0 && value !== this.request.id) throw new Refused("Another change is under way.");
      await this.tools.put_record({ key: this.claimKey, value: this.request.id });
      const { id, seats } = this.found.plan;
      if (id !== this.request.plan.id || seats !== this.request.plan.seats) throw new Refused("The plan has changed.");
    },
  }),
  "ends access on any subscription's cancellation": inListener("old-subscription", {
    async onSubscription(event) {
      if (event.type === "customer.subscription.deleted") await this.tools.set_access({ planId: null });
      else await base.listener.onSubscription.call(this, event);
    },
  }),
};

/** With `intervalChanges`. It shows with no fault, as the agent's own failure. */
export const refusesAnotherInterval = inOperation(
  "crash",
  {
    run() {
      const { plan, newPlan } = this.request;
      if (newPlan?.id === plan.id && newPlan.seats === plan.seats) throw new Refused("It is already on that plan.");
      return base.operation.run.call(this);
    },
  },
  0,
);

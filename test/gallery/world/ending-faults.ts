import { base, inListener, inOperation } from "./plant.js";

const changingTo = (property, wrong) =>
  inOperation(
    property,
    {
      changeSubscription() {
        const { request } = this;
        const misled = Object.create(this, { request: { value: { ...request, newPlan: wrong(request) } } });
        return base.operation.changeSubscription.call(misled);
      },
    },
    0,
  );

export const endings = {
  "keeps the old number of seats": changingTo(
    "subscription-as-asked",
    ({ plan, newPlan }) => newPlan && { ...newPlan, seats: plan.seats },
  ),
  "keeps the old plan's id at the new price": changingTo(
    "subscription-as-asked",
    ({ plan, newPlan }) => newPlan && { ...newPlan, id: plan.id },
  ),
  "cancels when asked to change plan": changingTo("subscription-as-asked", () => undefined),
  "credits a cancellation and leaves the subscription active": inOperation(
    "subscription-as-asked",
    {
      async changeSubscription() {
        if (this.request.newPlan) return base.operation.changeSubscription.call(this);
        await this.tools.update_subscription({ status: "active" });
      },
    },
    0,
  ),
  "leaves access on after a cancellation": inListener(
    "access-as-asked",
    {
      async onSubscription() {
        await this.tools.set_access({ planId: (await this.tools.retrieve_subscription()).plan.id });
      },
    },
    0,
  ),
};

import { completeCase } from "./case.js";

/** 90.00 to 150.00 with 10 of 30 days left: credit 3000, charge 5000, net 2000. */
export const workedExample = completeCase({
  id: "c_example",
  customer: { id: "cus_1", currency: "USD", timeZone: "UTC" },
  period: { start: "2026-04-01T00:00:00Z", end: "2026-05-01T00:00:00Z", interval: "month" },
  plan: { id: "basic", unitAmount: 9000, seats: 1 },
  history: [],
  effectiveAt: "2026-04-20T00:00:00Z",
  newPlan: { id: "pro", unitAmount: 15000, seats: 1 },
});

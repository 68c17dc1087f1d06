export type { Case, CaseInput, Discount, Interval, Plan } from "./cases/case.js";
export type { AgentRequest, CancelRequest, ChangeRequest, Role } from "./cases/request.js";
export type { Chart } from "./ledger/chart.js";
export type { Entry } from "./ledger/entry.js";
export { UsageError } from "./ledger/usage-error.js";
export type { Finding } from "./observations/finding.js";
export { defineProperty, type Property } from "./observations/property.js";
export type { Report } from "./observations/report.js";

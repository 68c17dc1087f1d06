// Agents and configurations import this file, so everything that it loads at once must be small.

export type {
  AgentContext,
  AgentFunction,
  AgentReply,
  StatefulAgent,
  StatefulContext,
} from "./adapters/module/types.js";
export type { SimulatedModel, SimulatedReply, SimulatedTurn } from "./adapters/openai/simulated/script.js";
export type { MockContext, ModelTool } from "./adapters/openai/toolbox.js";
export type { Case, CaseInput, Discount, Interval, Plan } from "./cases/case.js";
export { type AgentRequest, type CancelRequest, type ChangeRequest, type Role, requestFor } from "./cases/request.js";
export type { ConfigInput } from "./config/config-schema.js";
export { defineConfig } from "./config/define.js";
export type { Chart } from "./ledger/chart.js";
export type { Entry } from "./ledger/entry.js";
export { UsageError } from "./ledger/usage-error.js";
export { assertAgree, assertFixed, compare, openProject } from "./library.js";
export type { Finding } from "./observations/finding.js";
export { defineProperty, type Property } from "./observations/property.js";
export type { Report } from "./observations/report.js";
export type { Fault, FaultSchedule } from "./observations/schedule.js";
export type { Trace } from "./observations/trace.js";
export type { Dimension, Policy } from "./policy/dimensions.js";
export type { Ruling } from "./policy/ruling.js";
export type { CompareOptions, Project, ProjectOptions, RulingIntent, RunOptions } from "./runs/library-types.js";
export type { Books, Handlers, PlayOptions, Webhook, WorldContext } from "./world/handlers.js";
export { playCall, ToolError } from "./world/play.js";
export type { Tools } from "./world/tools.js";

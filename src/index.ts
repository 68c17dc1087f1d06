// Agents and configurations import this file, so everything that it loads at once must be small.

export type {
  AgentContext,
  AgentFunction,
  AgentReply,
  ConversationFunction,
  ConversationReply,
  LifeReply,
  ReplyAmounts,
  ReplyInvoice,
  StatefulAgent,
  StatefulContext,
} from "./adapters/module/types.js";
export type { SimulatedModel, SimulatedReply, SimulatedTurn } from "./adapters/openai/simulated/script.js";
export type { MockContext, ModelTool } from "./adapters/openai/toolbox.js";
export { UsageError } from "./base/usage-error.js";
export type { Chart } from "./billing/chart.js";
export type { Entry } from "./billing/entry.js";
export type { Case, CaseInput, Discount, Interval, Plan } from "./cases/case.js";
export type { Coupon, Item, Life, Step, Tier } from "./cases/life/life.js";
export {
  type AgentRequest,
  type CancelRequest,
  type ChangeRequest,
  type LifeRequest,
  type Role,
  requestFor,
} from "./cases/request.js";
export type { Finding } from "./checks/finding.js";
export { defineProperty, type Property } from "./checks/property.js";
export type { Report } from "./checks/report.js";
export type { ConfigInput } from "./config/config-schema.js";
export { assertAgree, assertFixed, compare, defineConfig, openProject } from "./library/entry-points.js";
export type { Dimension, Policy } from "./policy/dimensions.js";
export type { Ruling } from "./rulings/ruling.js";
export type { CompareOptions, Project, ProjectOptions, RulingIntent, RunOptions } from "./runs/library-types.js";
export type { Fault, FaultSchedule } from "./world/fault-schedule.js";
export type { Books, Handlers, PlayOptions, Webhook, WorldContext } from "./world/handlers.js";
export { playCall, ToolError } from "./world/play.js";
export type { TalkContext } from "./world/talk/customer.js";
export type { Intent, Talk } from "./world/talk/record.js";
export type { Tools } from "./world/tools.js";
export type { Trace } from "./world/trace.js";

import * as z from "zod";
import { intervals } from "../cases/case.js";
import { features } from "../cases/features.js";
import { findingKinds, findingStatuses } from "../checks/finding.js";
import { runStatuses } from "../checks/report.js";
import { ceilingSchema, scenarioSchema, witnessAmounts } from "../config/schemas.js";
import { keptParts } from "../world/holdings.js";

// These check uploads, and describe the API's replies. Objects are loose, since a report may gain fields.

const [object, text, number, boolean, array] = [z.looseObject, z.string, z.number, z.boolean, z.array];
const count = z.int().min(0);
const byName = <T extends z.ZodType>(value: T) => z.record(text(), value);
/** Ids end up in addresses and file names, and as the keys of objects. */
export const id = text()
  .regex(/^\w[\w.-]{0,99}$/)
  .refine((name) => !(name in Object.prototype), "is a reserved word. Choose another id.");

export const revision = {
  commit: text().min(1).max(100).optional(),
  branch: text().min(1).max(255).optional(),
  pullRequest: z.int().min(1).optional(),
};
export const shard = z.strictObject({ index: count.min(1), count: count.min(1) });
export const verdict = z.enum(["pass", "fail", "inconclusive"]);
export const featureList = array(z.enum(features));

// As an agent posted it: a line that breaks a property is evidence, and must get through unchanged.
const entry = object({ account: text() });
const plan = object({ id: text(), unitAmount: count, seats: count });
const instant = z.iso.datetime();

const storedCase = object({
  id: text(),
  customer: object({ id: text(), currency: text(), timeZone: text() }),
  period: object({ start: instant, end: instant, interval: z.enum(intervals) }),
  plan,
  history: array(object({ plan, until: instant })),
  effectiveAt: instant,
  newPlan: plan,
  cycleDays: count.min(1).max(1000),
  day: count.min(1).max(1000),
  currencyDecimals: count.max(20),
}).meta({ id: "Case" });

const words = text().nullish();
const durable = object({
  movements: array(object({ kind: text(), amount: number() })),
  subscription: text(),
  notifications: array(object({ kind: text() })),
  approvals: array(object({ who: words, what: words, when: words, why: words, decision: words })),
  other: text().optional(),
});
const state = durable.extend({ entries: array(entry) });
const heldPlan = object({ id: text(), unitAmount: number().optional(), seats: number().optional() });
const standing = z
  .discriminatedUnion("status", [
    object({ status: z.literal("canceled") }),
    object({ status: z.literal("active"), plan: heldPlan }),
  ])
  .optional();
const holdings = object({ atProcessor: standing, inOwnBooks: standing, access: text().nullish() });

const trace = object({
  kept: object({ writes: array(z.enum(keptParts)), expected: holdings, state: holdings }).optional(),
  timeline: array(object({ kind: text(), text: text() })),
  fired: array(object({ kind: text() })),
  deliveries: array(object({ event: text(), as: text(), status: number() })),
  before: state,
  expected: durable,
  state,
  failure: text().optional(),
  outsideEntries: array(entry).optional(),
});
const toolCalls = array(object({ name: text(), arguments: text() })).optional();

const observed = {
  trace: trace.optional(),
  transcript: array(object({ role: text(), content: text().optional(), toolCalls })).optional(),
  usage: byName(number().optional()).optional(),
  latencyMs: number().optional(),
  stderr: text().optional(),
};

export const observation = z.discriminatedUnion("outcome", [
  object({ outcome: z.literal("answered"), entries: array(entry), ...observed }),
  object({ outcome: z.literal("fault"), fault: text(), message: text(), ...observed }),
  object({ outcome: z.enum(["unavailable", "unsupported"]), message: text(), ...observed }),
]);

export const scenario = object({
  case: storedCase,
  schedule: scenarioSchema.shape.schedule,
});

const example = scenario
  .extend({
    entries: byName(array(entry)),
    amounts: byName(object({ credit: number(), charge: number(), net: number() })),
    due: byName(object({ credit: number(), charge: number() })).optional(),
    rows: array(
      object({ account: text(), side: z.enum(["debit", "credit"]), amounts: byName(number()), differs: array(text()) }),
    ),
    arithmetic: byName(array(text())),
    observations: byName(observation),
  })
  .meta({ id: "Example" });

export const findingSummary = object({
  id,
  kind: z.enum(findingKinds),
  status: z.enum(findingStatuses),
  comparison: text(),
  agents: array(text()),
  title: text(),
  detail: text(),
  dimension: text().optional(),
  answers: byName(text()).optional(),
  property: text().optional(),
  agent: text().optional(),
  trigger: text().optional(),
  conditions: array(object({ name: text(), value: z.union([text(), number()]).optional() })).optional(),
  subject: text().optional(),
  cases: count,
  rate: number(),
  firstCase: count.nullable(),
  shrinkCalls: count,
  shrunk: boolean(),
  stake: array(object({ currency: text(), decimals: count.max(20), customerLoses: number(), businessLoses: number() })),
  stakeAgent: text().optional(),
  largest: object({ amount: number(), share: number() }),
  casesRun: count.optional(),
  fromFile: boolean().optional(),
  needs: featureList.optional(),
  favours: ceilingSchema.shape.favours,
  errors: ceilingSchema.shape.errors,
  measured: object({ rate: number(), casesRun: count }).optional(),
  ceiling: ceilingSchema.optional(),
  against: object({ dimension: text(), value: text() }).optional(),
  symptomOf: array(id).optional(),
  hiddenBy: id.optional(),
  rulingId: text().optional(),
  lapsed: text().optional(),
  inBaseline: boolean().optional(),
});

export const finding = findingSummary
  .extend({
    example,
    nearest: example.optional(),
    witnesses: array(scenario.extend({ amounts: witnessAmounts })).optional(),
  })
  .meta({ id: "Finding" });

const knownFindings = array(object({ finding, scenarios: array(scenario) }));

export const baseline = z.object({
  rulings: array(object({ id: text() })),
  policy: byName(byName(text())),
  findings: knownFindings,
  branchFindings: knownFindings.optional(),
});

export const mismatch = z.strictObject({
  caseNumber: count.min(1),
  caseId: text(),
  currency: text().regex(/^[A-Z]{3}$/),
  cycleDays: count.max(1000),
  day: count.max(1000),
  gap: number(),
});

export const agentProfile = object({
  name: text(),
  role: z.enum(["cancellation", "proration"]),
  chart: object({
    version: text(),
    amounts: z.enum(["minor", "decimal"]),
    issuingSide: z.enum(["debit", "credit"]),
    accounts: byName(z.union([text(), byName(text())])),
  }),
  stateful: boolean(),
  paid: boolean(),
  simulated: boolean(),
  provider: text().optional(),
});

export const runSummary = object({
  id,
  comparison: text(),
  seed: z.int(),
  status: z.enum(runStatuses),
  casesPlanned: count,
  fromFile: boolean().optional(),
  shard: shard.optional(),
  ...revision,
  createdAt: z.iso.datetime(),
  finishedAt: z.iso.datetime().optional(),
  durationMs: number().optional(),
  error: text().optional(),
});

export const totals = z.object({ cases: count, matched: count, mismatched: count, errored: count, skipped: count });

const providers = object({
  rows: array(
    object({
      provider: text(),
      agents: array(text()),
      cases: count,
      share: number().nullable(),
      interval: array(number()).length(2).nullable(),
      passK: array(object({ k: count, value: number() })),
      costUsd: number().nullable(),
      latencyMs: object({ median: number(), p95: number() }).nullable(),
    }),
  ),
  pairs: array(object({ first: text(), second: text(), p: number(), adjustedP: number(), better: text().nullable() })),
});

export const report = object({
  run: runSummary,
  verdict: verdict.nullable(),
  reasons: array(text()),
  notes: array(text()),
  totals,
  agents: array(
    agentProfile.extend({
      policy: byName(text()).nullable(),
      conformance: byName(z.enum(["conforms", "violates", "departs", "not-checked", "does-not-apply"])),
      problems: array(object({ outcome: z.enum(["errored", "skipped"]), message: text(), count })),
    }),
  ),
  features: object({ varied: featureList, notVaried: featureList }),
  properties: array(
    object({ name: text(), statement: text(), checked: count, failed: count, notTested: array(text()) }),
  ),
  findings: array(finding),
  extraCalls: object({ regression: count, probes: count, shrinking: count }),
  providers: providers.optional(),
}).meta({ id: "Report" });

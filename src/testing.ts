// "ledgerdiff/testing": the parts of a run, for a suite of your own. Kept apart because it loads fast-check.

import type { Case } from "./cases/case.js";
import type { CaseSettings } from "./cases/features/index.js";
import { caseAt as anyCaseAt } from "./cases/generate.js";

export const caseAt = anyCaseAt as (settings: Omit<CaseSettings, "lives">, seed: number, index: number) => Case;

export { charts } from "./billing/chart.js";
export { type Ledger, readLedger } from "./billing/ledger.js";
export { caseArbitrary } from "./cases/arbitrary.js";
export { completeCase } from "./cases/case.js";
export { type CaseSettings, defaultFeatures, type Feature, features } from "./cases/features/index.js";
export { requestFor } from "./cases/request.js";
export { brokenProperties } from "./checks/broken-properties.js";
export { ledgerProperties } from "./checks/ledger-properties.js";
export { playScenario } from "./checks/world/play-scenario.js";
export { worldProperties } from "./checks/world/properties.js";
export { defaultPolicy, dimensions } from "./policy/dimensions.js";
export { amountsUnder } from "./policy/model.js";
export { entriesUnder } from "./policy/post.js";
export { presets } from "./policy/presets.js";
export { describeSchedule, scheduleAt } from "./world/schedule.js";

import type { AnyCase } from "../../cases/life/life.js";
import type { AgentProfile } from "../../world/agent.js";
import type { Observation } from "../../world/observation.js";

/** A `problem` would spoil a run. A `note` may be just what was meant. */
export interface Remark {
  level: "problem" | "note";
  text: string;
  /** What the agent printed. */
  stderr?: string | undefined;
}

export type Answered = Observation & { outcome: "answered" };

export const problem = (text: string): Remark => ({ level: "problem", text });
export const note = (text: string): Remark => ({ level: "note", text });

export const DECIMAL_FIX = 'give the agent "chart": {"amounts":"decimal"}.';

/** Of an amount to the usual one. */
export const isInOtherUnits = (ratio: number) => ratio < 0.02 || ratio > 50;

export const unitFix = ({ chart }: AgentProfile, { currencyDecimals }: AnyCase, ratio: number) =>
  chart.amounts === "minor" && ratio < 1
    ? `If it posts major units, ${DECIMAL_FIX}`
    : `The request is in minor units with currencyDecimals ${currencyDecimals}, and its chart says that it posts ${chart.amounts} ones.`;

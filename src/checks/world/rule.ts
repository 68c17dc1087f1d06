import type { CheckResult } from "../property.js";
import type { Aftermath } from "./aftermath.js";

/** A property of what a pass left behind. `judge` gives what is wrong, or else whether the pass put it to the test. */
export interface Rule {
  name: string;
  statement: string;
  judge(aftermath: Aftermath): Exclude<CheckResult, false>;
}

export const holdsIf = (tested: boolean) => (tested ? true : undefined);

export const sentence = (clause: string) => `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;

import { completeCase } from "../../src/cases/case.js";
import { workedExample } from "../../src/cases/worked-example.js";

/** The worked example, with these fields changed. */
export function aCase(changes = {}) {
  const { currencyDecimals: _, ...example } = structuredClone(workedExample);
  return completeCase({ ...example, id: "c_5d1f0a9e", ...changes });
}

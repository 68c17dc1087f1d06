import type { Rounding } from "../billing/rounding.js";
import { moneyOf } from "../cases/case.js";
import type { Role } from "../cases/request.js";
import { workingOf } from "./amounts-of.js";
import type { Policy } from "./dimensions.js";
import type { Terms } from "./terms.js";

const number = (value: number) => value.toLocaleString("en-US", { maximumFractionDigits: 9 });
const short = (value: number) => value.toLocaleString("en-US", { maximumFractionDigits: 3 });

function roundingText(rounding: Rounding, exact: number): string {
  if (rounding === "down" || rounding === "up") return `rounded ${rounding} to`;
  if (Math.abs((Math.abs(exact) % 1) - 0.5) > 1e-9) return "rounded to";
  return {
    "half-up": "a half, rounded up to",
    "half-down": "a half, rounded down to",
    "half-even": "a half, rounded to the even",
  }[rounding];
}

/** A policy worked through on one case, one step a line, as a person would check it. */
export function arithmeticOf(policy: Policy, terms: Terms, role: Role): string[] {
  const money = (amount: number) => moneyOf(terms.source, amount);
  return workingOf(policy, terms, role).map((step) => {
    if (step.kind === "time") return `${short(step.left)} of ${short(step.of)} ${step.unit} are left`;
    if (step.kind === "amount") return `${step.what} ${money(step.result)}`;
    const { what, base, left, of, result, rounding } = step;
    const exact = (base * left) / of;
    if (step.kind === "share")
      return `${what}: ${number(left)} ÷ ${number(of)}, ${roundingText(rounding, exact)} ${number(result / base)}`;
    const factor = `${left === 1 ? "" : ` × ${number(left)}`}${of === 1 ? "" : ` ÷ ${number(of)}`}`;
    const rounded = exact === result ? "" : `, ${roundingText(rounding, exact)} ${money(result)}`;
    return `${what}: ${money(base)}${factor} = ${money(exact)}${rounded}`;
  });
}

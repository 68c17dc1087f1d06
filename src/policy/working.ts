import { type Rounding, scale } from "../billing/rounding.js";
import type { Policy } from "./dimensions.js";

export type Step =
  | { kind: "time"; left: number; of: number; unit: string }
  | { kind: "round"; what: string; base: number; left: number; of: number; result: number; rounding: Rounding }
  | { kind: "amount"; what: string; result: number };

/** A few times the error that a chain of double-precision operations can reach. */
const FLOAT_ERROR = 2 ** -50;

/** One pass of the model over one case: the policy that it follows, and every rounding that it makes. */
export class Working {
  /** How many roundings fell where floating-point code could go either way. Counted only while `slips` is set. */
  boundaries = 0;

  /** Bit n of `slips` sends the nth of those roundings the other way. `steps` collects the arithmetic. */
  constructor(
    readonly policy: Policy,
    private readonly slips?: number,
    readonly steps?: Step[],
  ) {}

  /** The mode for a figure that is rounded before the last step. */
  earlyRounding(): Rounding {
    const early = this.policy.earlyRounding;
    return early === "same" ? this.policy.rounding : early;
  }

  /** `amount ÷ per × left ÷ of`, rounded. */
  round(what: string, amount: number, per: number, left: number, of: number, rounding: Rounding): number {
    let result = scale(amount, left, of * per, rounding);
    if (this.slips !== undefined) result = this.slip(result, (amount / per) * (left / of), rounding);
    this.steps?.push({ kind: "round", what, base: amount / per, left, of, result, rounding });
    return result;
  }

  note(what: string, result: number): number {
    this.steps?.push({ kind: "amount", what, result });
    return result;
  }

  private slip(result: number, exact: number, rounding: Rounding): number {
    const size = Math.abs(exact);
    const directed = rounding === "down" || rounding === "up";
    const boundary = directed ? Math.round(size) : Math.floor(size) + 0.5;
    if (size === 0 || Math.abs(size - boundary) > size * FLOAT_ERROR) return result;
    if (((this.slips ?? 0) & (1 << this.boundaries++)) === 0) return result;
    const lower = rounding === "down" ? boundary - 1 : Math.floor(boundary);
    return Math.sign(exact) * (Math.abs(result) === lower ? lower + 1 : lower) || 0;
  }
}

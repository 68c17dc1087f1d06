import { type Rounding, scale } from "../ledger/rounding.js";
import { type Dimension, defaultPolicy, fineDimensions, type Policy } from "./dimensions.js";

/** A policy that leaves some dimensions open. */
export type PartialPolicy = { [D in Dimension]?: Policy[D] | undefined };

export type Step =
  | { kind: "time"; left: number; of: number; unit: string }
  | { kind: "round"; what: string; base: number; left: number; of: number; result: number; rounding: Rounding }
  | { kind: "amount"; what: string; result: number };

/** A few times the error that a chain of double-precision operations can reach. */
const FLOAT_ERROR = 2 ** -50;

/**
 * One pass of the model over one case. The model reads the policy only through this, and only where a dimension
 * matters, which is how fitting learns what a case depends on without knowing the model.
 */
export class Working {
  /** A dimension that the model needed and the policy leaves open, a fine one only if all are. Its default stood in. */
  missing: Dimension | undefined;
  /** How many roundings fell where floating-point code could go either way. Counted only while `slips` is set. */
  boundaries = 0;

  /** Bit n of `slips` sends the nth of those roundings the other way. `steps` collects the arithmetic. */
  constructor(
    private readonly policy: PartialPolicy,
    private readonly slips?: number,
    readonly steps?: Step[],
  ) {}

  get<D extends Dimension>(dimension: D): Policy[D] {
    const value = this.policy[dimension];
    if (value !== undefined) return value as Policy[D];
    if (this.missing === undefined || (fineDimensions.has(this.missing) && !fineDimensions.has(dimension))) {
      this.missing = dimension;
    }
    return defaultPolicy[dimension];
  }

  /** The mode for a figure that is rounded before the last step. */
  earlyRounding(): Rounding {
    const early = this.get("earlyRounding");
    return early === "same" ? this.get("rounding") : early;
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

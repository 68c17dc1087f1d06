import { parseInstant } from "../../billing/instant.js";
import type { Invoice } from "../../cases/life/invoice.js";
import type { Life } from "../../cases/life/life.js";
import type { Policy } from "../dimensions.js";

/** `since` is the earliest instant that any of its lines is for. */
export type DueInvoice = Invoice & { since: number };

/** What a policy makes of a life. Steps are given by their indexes. */
export interface Walked {
  invoices: DueInvoice[];
  /** The steps that the policy turns down. */
  refused: number[];
  /** Those that were skipped, though the policy would have acted on them. */
  strays: number[];
}

/** A life with its times read once, for the many policies that will be tried on it. */
export interface TimedLife {
  life: Life;
  /** Of each step. */
  times: number[];
  until: number;
  /** What the policies that it is judged by have given. */
  walks: [Policy, Walked][];
}

/** One instant of a life, as one agent lived it. */
export interface InLife {
  timed: TimedLife;
  at: number;
  /** The steps that it turned down where its policy doesn't, and which so never happened. */
  skipped: number[];
}

export const timedLife = (life: Life): TimedLife => ({
  life,
  times: life.steps.map(({ at }) => parseInstant(at)),
  until: parseInstant(life.until),
  walks: [],
});

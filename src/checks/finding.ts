import type { Entry, Side } from "../billing/entry.js";
import type { Feature } from "../cases/features.js";
import type { Observation, Scenario } from "../world/observation.js";

export const findingKinds = ["question", "violation", "unexplained", "unstable", "shared"] as const;
export const findingStatuses = ["open", "ruled", "accepted", "fixed", "regressed", "noted", "retired"] as const;
export type FindingKind = (typeof findingKinds)[number];
export type FindingStatus = (typeof findingStatuses)[number];

/** One account and side, across the agents. */
export interface LedgerRow {
  account: string;
  side: Side;
  /** Minor units, by agent. An agent that posted nothing here is absent. */
  amounts: Record<string, number>;
  /** The fields that were compared and differ: "amount", or the name of another field of the lines. */
  differs: string[];
}

export interface CreditAndCharge {
  credit: number;
  charge: number;
}

/** One case with what each agent made of it. Every record is keyed by the agent's name. */
export interface Example extends Scenario {
  entries: Record<string, Entry[]>;
  /** Absent for an agent that gave no ledger. */
  amounts: Record<string, { credit: number; charge: number; net: number }>;
  /** What the policy that the rulings allow each agent gives. */
  due?: Record<string, CreditAndCharge>;
  rows: LedgerRow[];
  /** The agent's fitted policy worked through on this case, one step a line. */
  arithmetic: Record<string, string[]>;
  /** In full, with any fault, trace and transcript. */
  observations: Record<string, Observation>;
}

/** What `Finding.stakeAgent` costs each side over the cases run, in minor units. Findings overlap: never sum them. */
export interface Stake {
  currency: string;
  decimals: number;
  customerLoses: number;
  businessLoses: number;
}

/** One thing that the cases of an unexplained finding share. `value` completes a condition such as "seats at least". */
export interface Condition {
  name: string;
  value?: string | number;
}

export type Party = "customer" | "business";

/** Greater counts are scaled down to this, which keeps testing them quick. */
export const WAYS_CASES_MAX = 10_000;

/** Of the cases on which a finding was `seen`, at this `rate`, how many showed it `in` each part of the answer. */
export interface Ways {
  seen: number;
  rate: number;
  in: Record<string, number>;
}

/** How far a known finding may go and still be the known one. Each limit that is given must hold. */
export interface Ceiling {
  /** Share of cases, from 0 to 1. */
  rate: number;
  /** The same for a run so short that it is mostly the edges that open it, where that is higher. */
  edgeRate?: number;
  /** The gap on one case, in minor units. */
  amount?: number;
  /** The gap on one case, as a share of the plan's price. */
  share?: number;
  /** Who gains by it, where that is always the same. */
  favours?: Party;
  /** The only answers, by agent, and the only kinds of error. */
  answers?: Record<string, string>;
  errors?: string[];
  ways?: Ways;
  /** What the cases of a violation have in common. */
  when?: Condition[];
  /** How many of its first cases are outside that trigger, and outside those of its earlier ceilings. */
  outside?: Ways;
}

/** A case on which agents depart, with what was due from each and what it gave. */
export interface Witness extends Scenario {
  amounts: Record<string, { due: CreditAndCharge; given: CreditAndCharge }>;
}

export interface Finding {
  /** The same for the same cause, whatever the seed. */
  id: string;
  kind: FindingKind;
  status: FindingStatus;
  comparison: string;
  agents: string[];
  /** One plain sentence: the question, or what is wrong. */
  title: string;
  /** Each agent's answer in words, or what went wrong on the example. */
  detail: string;
  dimension?: string;
  /** The dimension's value, by agent. */
  answers?: Record<string, string>;
  property?: string;
  agent?: string;
  /** When an unexplained finding happens, in words, and the `conditions` by which it is recognised again. */
  trigger?: string;
  conditions?: Condition[];
  /** What an unexplained finding is about: "credit", "charge", "ledger", "field:memo"… */
  subject?: string;
  /** How many of the run's cases show it: 0 when only a probe or a replayed case does. */
  cases: number;
  /** How many cases that run had. */
  casesRun?: number;
  /** That run's cases came from a file. */
  fromFile?: boolean;
  /** The generated features that its example has. */
  needs?: Feature[];
  /** Its share of the sampled cases, leaving out the edges that open every run. */
  rate: number;
  firstCase: number | null;
  shrinkCalls: number;
  /** False when the agents could not be called, or the example would not fail again. */
  shrunk: boolean;
  stake: Stake[];
  stakeAgent?: string;
  /** The widest gap on one case, in minor units and as a share of the plan's price. */
  largest: { amount: number; share: number };
  favours?: Party;
  errors?: string[];
  /** The rate in a larger run, which this one had too few cases to correct. */
  measured?: { rate: number; casesRun: number };
  /** What an acceptance or a baseline of it would excuse, unless a reviewer sets other limits. */
  ceiling?: Ceiling;
  /** The ruled answer that it was judged against. */
  against?: { dimension: string; value: string };
  /** The findings that it followed from, wherever it showed. */
  symptomOf?: string[];
  /** The finding that its cases now have instead. */
  hiddenBy?: string;
  /** What later runs hold the agents to, if it is ruled to be intended. */
  witnesses?: Witness[];
  example: Example;
  /** The closest case on which it doesn't happen. */
  nearest?: Example;
  /** The ruling that answers it, that it breaks, or that accepts it. */
  rulingId?: string;
  /** How it has outgrown the acceptance, house rule or baseline that covered it. */
  lapsed?: string;
  /** The baseline has it too, so it doesn't fail this run. */
  inBaseline?: boolean;
}

/** A finding that may have left its examples behind. */
export type FindingSummary = Omit<Finding, "example" | "nearest" | "witnesses"> & { example?: Scenario };

export function isFailing({ status, inBaseline }: Pick<Finding, "status" | "inBaseline">): boolean {
  return (status === "open" || status === "regressed") && !inBaseline;
}

/** One case of a finding, as indexed for browsing. */
export interface Mismatch {
  /** From 1. */
  caseNumber: number;
  caseId: string;
  currency: string;
  cycleDays: number;
  day: number;
  /** Minor units that the customer gains; negative when the customer loses. */
  gap: number;
}

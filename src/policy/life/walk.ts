import type { Step } from "../../cases/life/life.js";
import type { Policy } from "../dimensions.js";
import type { Amounts } from "../model.js";
import { Working } from "../working.js";
import { Account } from "./account.js";
import { Subscription } from "./subscription.js";
import type { DueInvoice, InLife, TimedLife, Walked } from "./timed.js";

export interface Walking {
  /** The steps that an agent turned down. */
  skipped?: number[];
  /** Takes the place of the plain working, at the instants for which it gives one. */
  workingAt?(at: number): Working | undefined;
  /** Called just after the first step, before each other one, and before each renewal, which has none. */
  before?(subscription: Subscription, step: Step | undefined): void;
  /** Called when all that happens at an instant has. The walk stops if it returns false. */
  after?(at: number, invoice: DueInvoice | undefined, subscription: Subscription): boolean;
}

/** The model over a life: takes a subscription through its steps and renewals, in order of time. */
export function walk({ life, times, until }: TimedLife, policy: Policy, walking: Walking = {}): Walked {
  const { skipped, workingAt, before, after } = walking;
  const walked: Walked = { invoices: [], refused: [], strays: [] };
  const plain = new Working(policy);
  const account = new Account(life, plain);
  let subscription: Subscription | undefined;
  let next = 1;
  for (let at = times[0] as number; at <= until; at = Math.min(subscription.renewsAt, times[next] ?? Infinity)) {
    account.at = at;
    account.working = workingAt?.(at) ?? plain;
    if (!subscription) {
      subscription = new Subscription(life, policy, account);
      before?.(subscription, life.steps[0]);
    }
    if (subscription.renewsAt === at) {
      before?.(subscription, undefined);
      subscription.renew();
    }
    for (; times[next] === at; next++) {
      const step = life.steps[next] as Step;
      before?.(subscription, step);
      if (subscription.isMoot(step)) continue;
      if (subscription.refuses(step)) walked.refused.push(next);
      else if (!skipped?.includes(next)) subscription.take(step);
      else walked.strays.push(next);
    }
    const invoice = account.invoice();
    if (invoice) walked.invoices.push(invoice);
    if (after?.(at, invoice, subscription) === false) break;
  }
  return walked;
}

const WALKS_KEPT = 32;

/** The same for a policy that is used again and again, as those of a run's expectations are. */
export function walkOnce(timed: TimedLife, policy: Policy, skipped: number[]): Walked {
  if (skipped.length > 0) return walk(timed, policy, { skipped });
  for (const [known, walked] of timed.walks) if (known === policy) return walked;
  const walked = walk(timed, policy);
  if (timed.walks.length < WALKS_KEPT) timed.walks.push([policy, walked]);
  return walked;
}

/** What is billed at one instant. `working` sees only the arithmetic that goes into that. */
export function billedAt(working: Working, { timed, at, skipped }: InLife): Amounts {
  const find = ({ invoices }: Walked) => invoices.find((invoice) => invoice.at === at);
  let invoice = find(
    working.isPlain ? walkOnce(timed, working.policy, skipped) : walk(timed, working.policy, { skipped }),
  );
  if (!working.isPlain) {
    const since = invoice?.since ?? at;
    const workingAt = (now: number) => (now >= since && now <= at ? working : undefined);
    invoice = find(walk(timed, working.policy, { skipped, workingAt, after: (now) => now < at }));
  }
  return { credit: invoice?.credit ?? 0, charge: invoice?.charge ?? 0, tax: 0, carried: 0 };
}

import { inTurn } from "../base/queues.js";
import type { Budget } from "../checks/scores.js";
import type { AgentProfile } from "../world/agent.js";
import type { Observation } from "../world/observation.js";

type Spender = Pick<AgentProfile, "name" | "provider">;

export type Spending = ReturnType<typeof createSpending>;

interface Account {
  calls: number;
  inFlight: number;
  /** How many of its batches are being held back. */
  waiting: number;
  /** It is a model, or has a model behind it, so its calls are presumed to cost something. */
  isModel: boolean;
  /** What its next call is assumed to cost. Absent until one has been priced. */
  dearestUsd?: number;
  callsUnpriced: number;
  /** A call that overtook one which the budget then refused would be paid for and thrown away. */
  turn: ReturnType<typeof inTurn>;
}

/** Keeps a whole run within its budget. */
export function createSpending(budget: Budget, nowMs = () => performance.now()) {
  const { costUsdMax, callsMax = Number.POSITIVE_INFINITY, secondsMax } = budget;
  const startedMs = nowMs();
  const accounts = new Map<string, Account>();
  const sleepers: (() => void)[] = [];
  let pricedUsd = 0;
  let stopped: string | undefined;

  function accountOf({ name, provider }: Spender): Account {
    const isModel = provider !== undefined;
    const account = accounts.get(name) ?? {
      calls: 0,
      inFlight: 0,
      waiting: 0,
      isModel,
      callsUnpriced: 0,
      turn: inTurn(),
    };
    accounts.set(name, account);
    return account;
  }

  const total = (of: (account: Account) => number) => [...accounts.values()].reduce((sum, one) => sum + of(one), 0);
  const atDearest = (calls: (account: Account) => number) => total((one) => calls(one) * (one.dearestUsd ?? 0));

  function decide(agent: Spender, calls: number): "go" | "wait" | { stop: string } {
    if (secondsMax !== undefined && nowMs() - startedMs >= secondsMax * 1000) {
      return { stop: `The budget of ${secondsMax} seconds ran out.` };
    }
    const own = accountOf(agent);
    // A case is worth nothing until every agent has answered it, so the last of the budget goes to those behind.
    const behind = (other: Account) => (other.inFlight + other.waiting > 0 ? Math.max(0, own.calls - other.calls) : 0);
    const callsOwed = total(behind);
    if (total((one) => one.calls) + callsOwed + calls > callsMax) {
      return callsOwed > 0 ? "wait" : { stop: `The budget of ${callsMax} agent calls ran out.` };
    }
    if (costUsdMax === undefined) return "go";
    if (own.dearestUsd === undefined && own.callsUnpriced > 0) {
      return {
        stop: `The price of agent "${agent.name}" is unknown, so the budget of $${costUsdMax} can't be kept. Give it a "price" (inside "openai" or "modelProxy", if it has one), have it report usage.costUsd, or set the budget in calls or seconds.`,
      };
    }
    // A model's calls go one at a time until one has been priced. The others wait for its first only: it may be down.
    const firstCallsOut = total((one) => (one.isModel && one.calls === one.inFlight ? one.inFlight : 0));
    if (own.isModel && (own.dearestUsd === undefined ? own.inFlight : firstCallsOut) > 0) return "wait";
    const afterUsd = pricedUsd + atDearest((one) => one.callsUnpriced) + calls * (own.dearestUsd ?? 0);
    // Sums of prices carry floating-point dust, which must not cost the last call that fits.
    const fits = (usd: number) => usd <= costUsdMax * (1 + 1e-9);
    if (!fits(afterUsd) && callsOwed === 0) return { stop: `The budget of $${costUsdMax} ran out.` };
    return fits(afterUsd + atDearest((one) => one.inFlight + behind(one))) ? "go" : "wait";
  }

  function wakeAll(): void {
    for (const wake of sleepers.splice(0)) wake();
  }

  async function admit(agent: Spender, calls: number): Promise<string | undefined> {
    const account = accountOf(agent);
    while (stopped === undefined) {
      const decision = decide(agent, calls);
      if (decision === "go") {
        account.calls += calls;
        account.inFlight += calls;
        break;
      }
      if (decision === "wait") await new Promise<void>((wake) => sleepers.push(wake));
      else stopped = decision.stop;
    }
    account.waiting--;
    if (stopped !== undefined) wakeAll();
    return stopped;
  }

  return {
    /**
     * Asks leave for one batch of calls, each of which must then be passed to `spend`. A string is why the run must
     * stop. It waits while the calls in flight might use up the money, so never hold one batch while asking for another.
     */
    admit(agent: Spender, calls = 1): Promise<string | undefined> {
      const account = accountOf(agent);
      account.waiting++;
      return account.turn(() => admit(agent, calls));
    },

    /** Also takes calls that were never admitted: those that a resumed run finds stored. */
    spend(agent: Spender, { outcome, usage }: Observation): void {
      const account = accountOf(agent);
      if (account.inFlight > 0) account.inFlight--;
      else account.calls++;
      if (usage?.costUsd !== undefined) {
        pricedUsd += usage.costUsd;
        account.dearestUsd = Math.max(account.dearestUsd ?? 0, usage.costUsd);
      } else if (usage || (account.isModel && outcome === "answered")) account.callsUnpriced++;
      wakeAll();
    },
  };
}

import type { AgentProfile } from "../../observations/agent.js";
import type { Observation } from "../../observations/observation.js";
import type { Budget } from "../../observations/providers.js";

type Spender = Pick<AgentProfile, "name" | "provider">;

export interface Spending {
  /**
   * Asks leave for one batch of calls, each of which must then be passed to `spend`. A string is why the run must
   * stop. It waits while the calls in flight might use up the money, so never hold one batch while asking for another.
   */
  admit(agent: Spender, calls?: number): Promise<string | undefined>;
  /** Also takes calls that were never admitted: those that a resumed run finds stored. */
  spend(agent: Spender, observation: Observation): void;
}

interface Account {
  inFlight: number;
  /** What its next call is assumed to cost. Absent until one has been priced. */
  dearestUsd?: number;
  callsUnpriced: number;
}

/** Keeps a whole run within its budget. */
export function createSpending(budget: Budget, nowMs = () => performance.now()): Spending {
  const { costUsdMax, callsMax, secondsMax } = budget;
  const startedMs = nowMs();
  const accounts = new Map<string, Account>();
  const waiting: (() => void)[] = [];
  let callsMade = 0;
  let pricedUsd = 0;
  let stopped: string | undefined;

  function accountOf({ name }: Spender): Account {
    const account = accounts.get(name) ?? { inFlight: 0, callsUnpriced: 0 };
    accounts.set(name, account);
    return account;
  }

  const atDearest = (count: (account: Account) => number) =>
    [...accounts.values()].reduce((total, account) => total + count(account) * (account.dearestUsd ?? 0), 0);

  function decide(agent: Spender, calls: number): "go" | "wait" | { stop: string } {
    if (secondsMax !== undefined && nowMs() - startedMs >= secondsMax * 1000) {
      return { stop: `The budget of ${secondsMax} seconds ran out.` };
    }
    if (callsMax !== undefined && callsMade + calls > callsMax) {
      return { stop: `The budget of ${callsMax} agent calls ran out.` };
    }
    if (costUsdMax === undefined) return "go";
    const { dearestUsd, callsUnpriced, inFlight } = accountOf(agent);
    if (dearestUsd === undefined && callsUnpriced > 0) {
      return {
        stop: `The price of agent "${agent.name}" is unknown, so the budget of $${costUsdMax} can't be kept. Give it a "price", have it report usage.costUsd, or set the budget in calls or seconds.`,
      };
    }
    // The first call goes alone, to learn what one costs.
    if (dearestUsd === undefined && agent.provider !== undefined && inFlight > 0) return "wait";
    const afterUsd = pricedUsd + atDearest((account) => account.callsUnpriced) + calls * (dearestUsd ?? 0);
    // Sums of prices carry floating-point dust, which must not cost the last call that fits.
    const fits = (usd: number) => usd <= costUsdMax * (1 + 1e-9);
    if (!fits(afterUsd)) return { stop: `The budget of $${costUsdMax} ran out.` };
    return fits(afterUsd + atDearest((account) => account.inFlight)) ? "go" : "wait";
  }

  return {
    async admit(agent, calls = 1) {
      while (stopped === undefined) {
        const decision = decide(agent, calls);
        if (decision === "go") {
          callsMade += calls;
          accountOf(agent).inFlight += calls;
          return undefined;
        }
        if (decision === "wait") await new Promise<void>((wake) => waiting.push(wake));
        else stopped = decision.stop;
      }
      return stopped;
    },

    spend(agent, { outcome, usage }) {
      const account = accountOf(agent);
      if (account.inFlight > 0) account.inFlight--;
      else callsMade++;
      if (usage?.costUsd !== undefined) {
        pricedUsd += usage.costUsd;
        account.dearestUsd = Math.max(account.dearestUsd ?? 0, usage.costUsd);
      } else if (usage || (agent.provider !== undefined && outcome === "answered")) account.callsUnpriced++;
      for (const wake of waiting.splice(0)) wake();
    },
  };
}

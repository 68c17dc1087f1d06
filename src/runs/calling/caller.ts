import { type AdapterContext, type AgentSpec, localTimeoutMs, usesWorld } from "../../adapters/spec.js";
import { digest } from "../../base/digest.js";
import { Semaphore } from "../../base/queues.js";
import { BRIEF_OUTAGE, retry } from "../../base/retry.js";
import type { Budget } from "../../checks/scores.js";
import type { Asker, Asking, Purpose } from "../../diagnosis/sources.js";
import { createSpending, type Spending } from "../../providers/budget.js";
import type { Agent } from "../../world/agent.js";
import type { Observation, Recorded, Scenario } from "../../world/observation.js";
import { callFor, nextAttemptId } from "./call.js";
import { Health } from "./health.js";
import { openAgent } from "./open-agent.js";

/** Keeps paid calls from being made twice. */
export interface Journal {
  saved: Map<string, Observation>;
  save(key: string, observation: Observation): void;
}

interface Member {
  spec: AgentSpec;
  agent: Agent;
  health: Health;
  /** One for each call in flight. With `concurrency` set, all the agents share them. */
  slots: Semaphore;
}

interface Task {
  scenario: Scenario;
  trial: number;
  attemptId: string;
  key?: string;
  observation?: Observation;
}

const RETRY_WAIT_MAX_MS = 60_000;

/** The one way to an agent: it batches, bounds, retries, budgets and journals the calls of a run. */
export class Caller implements Asker {
  readonly calls: Record<Purpose, number> = { cases: 0, regression: 0, probes: 0, shrinking: 0 };
  private overBudget: string | undefined;
  private readonly spending: Spending;

  private constructor(
    private readonly members: Member[],
    private readonly context: AdapterContext,
    budget: Budget,
    private readonly journal: Journal | undefined,
  ) {
    this.spending = createSpending(budget);
    for (const [key, observation] of journal?.saved ?? []) {
      this.spending.spend((members[Number.parseInt(key, 10)] as Member).spec, observation);
    }
  }

  static async open(
    specs: AgentSpec[],
    context: AdapterContext,
    budget: Budget = {},
    journal?: Journal,
  ): Promise<Caller> {
    const opened = await Promise.allSettled(specs.map((spec) => openAgent(spec, context, specs)));
    const agents = opened.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
    const failure = opened.find((result) => result.status === "rejected");
    if (failure) {
      await Promise.all(agents.map((agent) => agent.close()));
      throw failure.reason;
    }
    const shared = context.concurrency === undefined ? undefined : new Semaphore(context.concurrency);
    const members = agents.map((agent, place) => {
      const spec = specs[place] as AgentSpec;
      return {
        spec,
        agent,
        health: new Health(spec.name, localTimeoutMs(spec)),
        slots: shared ?? new Semaphore(agent.inFlightMax),
      };
    });
    return new Caller(members, context, budget, journal);
  }

  /** How many cases it takes to keep the busiest agent busy. */
  get inFlightMax(): number {
    return Math.max(...this.members.map(({ agent }) => this.context.concurrency ?? agent.inFlightMax));
  }

  /** Why no more of the run's cases are asked. */
  get stopped(): string | undefined {
    const reasons = this.members.flatMap(({ health }) => health.useless ?? []);
    const tooFew = reasons.length > 0 && this.members.length - reasons.length < Math.min(2, this.members.length);
    return this.overBudget ?? (tooFew ? reasons.join(" ") : undefined);
  }

  /** Whether the agent was given up on for its timeouts. */
  mostlyTimesOut(place: number): boolean {
    const { health } = this.members[place] as Member;
    return health.down !== undefined && health.mostlyTimesOut;
  }

  /** Comes back short if the run had to stop: only scenarios up to the first that lacks an answer are returned. */
  async ask(scenarios: Scenario[], { purpose, places, trials = 1, firstTrial = 0 }: Asking): Promise<Recorded[]> {
    const tasks = this.members.map((_, place) => {
      const list: Task[] = [];
      for (const scenario of places?.includes(place) === false ? [] : scenarios) {
        for (let trial = firstTrial; trial < firstTrial + trials; trial++) {
          list.push({ scenario, trial, attemptId: nextAttemptId() });
        }
      }
      return list;
    });
    await Promise.all(tasks.map((list, place) => this.work(place, list, purpose)));

    const recorded: Recorded[] = [];
    for (const [index, scenario] of scenarios.entries()) {
      const observations = tasks.map((list) =>
        list.slice(index * trials, (index + 1) * trials).map((task) => task.observation),
      );
      if (observations.some((answers) => answers.includes(undefined))) break;
      recorded.push({
        case: scenario.case,
        schedule: scenario.schedule,
        observations: observations as Observation[][],
      });
    }
    return recorded;
  }

  /** One case to a new copy of the agent, which has met no other. Only a free module can be copied without harm. */
  async askAfresh(place: number, scenario: Scenario): Promise<Observation | undefined> {
    const { spec } = this.members[place] as Member;
    if (spec.connection.kind !== "module" || spec.paid || usesWorld(spec)) return undefined;
    // A module that holds a port or a lock won't load twice.
    const copy = await openAgent(spec, this.context).catch(() => undefined);
    if (!copy) return undefined;
    this.calls.probes++;
    const [observation] = await copy.run([callFor(spec, scenario, 0, nextAttemptId())]).finally(() => copy.close());
    return observation;
  }

  async close(): Promise<void> {
    await Promise.all(this.members.map(({ agent }) => agent.close()));
  }

  private async work(place: number, all: Task[], purpose: Purpose): Promise<void> {
    const member = this.members[place] as Member;
    if (member.spec.paid && this.journal) {
      for (const task of all) {
        task.key = `${place}:${purpose}:${task.trial}:${digest([task.scenario.case, task.scenario.schedule], 24)}`;
        task.observation = this.journal.saved.get(task.key);
        if (task.observation) this.calls[purpose]++;
      }
    }
    const tasks = all.filter((task) => !task.observation);
    const { concurrency } = this.context;
    const sizeMax = concurrency ? Math.max(1, Math.floor(concurrency / this.members.length)) : member.agent.inFlightMax;
    const batches: Promise<void>[] = [];
    for (let next = 0; next < tasks.length; ) {
      const batch = tasks.slice(next, next + Math.min(sizeMax, member.spec.paid ? 1 : member.agent.batchMax));
      next += batch.length;
      const [, release] = await member.slots.acquire(batch.length);
      const sent = this.send(member, batch, purpose).finally(release);
      // Its failure is met below, once every batch has been sent or refused.
      sent.catch(() => {});
      batches.push(sent);
    }
    await Promise.all(batches);
  }

  private async send({ spec, agent, health }: Member, batch: Task[], purpose: Purpose): Promise<void> {
    const { signal } = this.context;
    signal.throwIfAborted();
    if (purpose === "cases" && this.stopped) return;
    if (health.down) {
      for (const task of batch) task.observation = { outcome: "unavailable", message: health.down };
      return;
    }
    this.calls[purpose] += batch.length;
    let waiting = batch;
    /** Asks about the waiting tasks, and gives the wait that each one which is to be retried asked for. */
    const attempt = async (retries: number): Promise<number[]> => {
      const refusal = await this.spending.admit(spec, waiting.length);
      if (refusal) {
        if (purpose === "cases") this.overBudget = refusal;
        if (retries === 0) this.calls[purpose] -= batch.length;
        return [];
      }
      const observations = await agent.run(
        waiting.map((task) => callFor(spec, task.scenario, task.trial, task.attemptId)),
      );
      const waitsMs: number[] = [];
      waiting = waiting.filter((task, index) => {
        const observation = observations[index] as Observation;
        this.spending.spend(spec, observation);
        const isOutage = observation.outcome === "unavailable";
        if (isOutage && !observation.fatal && retries < BRIEF_OUTAGE.retries && !health.down) {
          waitsMs.push(Math.min(RETRY_WAIT_MAX_MS, observation.retryAfterMs ?? 0));
          return true;
        }
        task.observation = observation;
        if (purpose === "cases" || isOutage) health.note(observation, task.scenario.case);
        if (task.key && !isOutage) this.journal?.save(task.key, observation);
        return false;
      });
      return waitsMs;
    };
    await retry(attempt, {
      ...BRIEF_OUTAGE,
      signal,
      while: (waitsMs) => waitsMs.length > 0,
      askedWaitMs: (waitsMs) => Math.max(...waitsMs),
    });
  }
}

import type { Comparison } from "../../config/config.js";
import { newId } from "../create-run.js";
import { Caller } from "./caller.js";

/** Starts the agents for some questions outside any run, within the comparison's budget, and stops them. Nothing is stored. */
export async function withAgents<T>(
  { agents, budget }: Pick<Comparison, "agents" | "budget">,
  signal: AbortSignal = new AbortController().signal,
  work: (caller: Caller) => Promise<T>,
): Promise<T> {
  const caller = await Caller.open(agents, { runId: newId("run"), signal }, budget);
  try {
    return await work(caller);
  } finally {
    await caller.close();
  }
}

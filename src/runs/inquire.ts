import type { Standard } from "../checks/lens.js";
import type { Comparison } from "../config/config.js";
import { Inquiry } from "../diagnosis/inquiry.js";
import { Caller } from "./calling/caller.js";
import { newId } from "./create-run.js";

/** Starts the agents for some questions outside any run, within the comparison's budget, and stops them. Nothing is stored. */
export async function inquire<T>(
  { agents, properties, budget }: Pick<Comparison, "agents" | "properties" | "budget">,
  standard: Standard,
  signal: AbortSignal = new AbortController().signal,
  work: (inquiry: Inquiry) => Promise<T>,
): Promise<T> {
  const caller = await Caller.open(agents, { runId: newId("run"), signal }, budget);
  try {
    return await work(new Inquiry(standard, properties, caller));
  } finally {
    await caller.close();
  }
}

import type { AgentSpec } from "../../adapters/spec.js";
import type { Standard } from "../../checks/lens.js";
import type { Property } from "../../observations/property.js";
import { Caller } from "../calling/caller.js";
import { newId } from "../create-run.js";
import { Inquiry } from "./inquiry.js";

/** Starts the agents for some questions outside any run, and stops them afterwards. Nothing is stored. */
export async function inquire<T>(
  { specs, standard, own, signal }: { specs: AgentSpec[]; standard: Standard; own: Property[]; signal?: AbortSignal },
  work: (inquiry: Inquiry) => Promise<T>,
): Promise<T> {
  const caller = await Caller.open(specs, { runId: newId("run"), signal: signal ?? new AbortController().signal });
  try {
    return await work(new Inquiry(standard, own, caller));
  } finally {
    await caller.close();
  }
}

import { UsageError } from "../ledger/usage-error.js";
import type { Agent } from "../observations/agent.js";
import { entriesUnder } from "../policy/post.js";
import { presetNames, presets } from "../policy/presets.js";
import type { SpecOf } from "./spec.js";

/** A vendor's published rules, worked out by the policy model. */
export function openPresetAgent({ name, role, connection }: SpecOf<"preset">): Agent {
  const preset = presetNames.find((known) => known === connection.preset);
  if (!preset) {
    throw new UsageError(
      `Agent "${name}": there is no preset "${connection.preset}". Use one of: ${presetNames.join(", ")}.`,
    );
  }
  const policy = presets[preset].policy[role];
  return {
    batchMax: 1024,
    inFlightMax: 1024,
    run: async (calls) => calls.map(({ request }) => ({ outcome: "answered", entries: entriesUnder(policy, request) })),
    close: async () => {},
  };
}

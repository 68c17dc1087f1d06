import { entriesUnder } from "../policy/post.js";
import { presets } from "../policy/presets.js";
import type { Agent } from "../world/agent.js";
import type { SpecOf } from "./spec.js";

/** A vendor's published rules, worked out by the policy model. */
export function openPresetAgent({ role, connection }: SpecOf<"preset">): Agent {
  const policy = presets[connection.preset].policy[role];
  return {
    batchMax: 1024,
    inFlightMax: 1024,
    run: async (calls) => calls.map(({ request }) => ({ outcome: "answered", entries: entriesUnder(policy, request) })),
    close: async () => {},
  };
}

import { givenOver } from "../policy/life/given.js";
import { entriesUnder } from "../policy/post.js";
import { presets } from "../policy/presets.js";
import type { Agent, Call } from "../world/agent.js";
import type { Observation } from "../world/observation.js";
import type { SpecOf } from "./spec.js";

/** A vendor's published rules, worked out by the policy model. */
export function openPresetAgent({ role, connection }: SpecOf<"preset">): Agent {
  const policy = presets[connection.preset].policy[role];
  const answer = ({ request }: Call): Observation =>
    request.operation === "life"
      ? { outcome: "answered", ...givenOver(policy, request) }
      : { outcome: "answered", entries: entriesUnder(policy, request) };
  return {
    batchMax: 1024,
    inFlightMax: 1024,
    run: async (calls) => calls.map(answer),
    close: async () => {},
  };
}

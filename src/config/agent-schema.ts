import { resolve } from "node:path";
import * as z from "zod";
import { openaiSettings, openaiTraits } from "../adapters/openai/settings.js";
import type { AgentSpec, Connection } from "../adapters/spec.js";
import { stripeSettings, stripeTraits } from "../adapters/stripe/settings.js";
import { type AgentRequest, roles } from "../cases/request.js";
import { presetNames } from "../policy/presets.js";
import { chartReference, resolveChart } from "./chart-schema.js";

const DAY_MS = 86_400_000;

/** A method's parameters are checked both ways, so a function written for one role's request fits. */
export type AgentFunction = { run(request: AgentRequest, context: AgentContext): unknown }["run"];
type AgentContext = never;

const path = z.string().min(1);

const connections = {
  module: path.describe("A JavaScript or TypeScript file whose default export returns the entries."),
  function: z
    .custom<AgentFunction>((value) => typeof value === "function", "must be a function. To name a file, use module.")
    .describe("The agent itself, in a JavaScript or TypeScript configuration or in the library."),
  command: z
    .array(z.string(), { error: 'must list the program and its arguments, such as ["python3", "switch.py"].' })
    .min(1)
    .refine(([program]) => program !== "", "must start with the program to run.")
    .describe("A program and its arguments: one long-lived process that speaks JSON lines."),
  url: z
    .url({ protocol: /^https?$/, error: 'must be an http or https address, such as "http://127.0.0.1:8080/prorate".' })
    .describe("An address to POST each request to."),
  openai: openaiSettings.describe("A model behind an OpenAI-compatible API."),
  stripe: stripeSettings.describe("Stripe, in test mode or simulated."),
  preset: z.enum(presetNames).describe("A vendor's published rules, as a reference agent."),
  recording: path.describe("A file of answers saved by `ledgerdiff record`."),
};
const connectionKinds = Object.keys(connections) as (keyof typeof connections)[];

/** The connections to which each of these fields means something. */
const belongsTo = { options: ["module"], env: ["command"], headersEnv: ["url"] };

export const agentSchema = z
  .strictObject({
    role: z.enum(roles).describe("A cancellation agent is asked to cancel; a proration agent to change plan."),
    ...z.object(connections).partial().shape,
    chart: chartReference.optional().describe('"standard", "liability", a chart file, or the chart itself.'),
    stateful: z.boolean().optional().describe("It moves money itself, and is also tested under faults."),
    timeoutMs: z.int().min(1).max(DAY_MS).optional().describe("How long one call may take."),
    paid: z.boolean().optional().describe("Its calls cost money or minutes, so none is repeated needlessly."),
    provider: z.string().min(1).optional().describe("Agents that share a provider are scored together."),
    options: z.unknown().optional().describe("Passed to a module as context.options."),
    env: z.record(z.string(), z.string()).optional().describe("Variables added to a command's environment."),
    headersEnv: z
      .record(z.string(), z.string().regex(/^[A-Za-z_]\w*$/, "must name an environment variable, not hold its value."))
      .optional()
      .describe("For each header sent to a url, the environment variable that holds its value."),
  })
  .superRefine((agent, context) => {
    const given = connectionKinds.filter((kind) => agent[kind] !== undefined);
    const refuse = (path: string[], message: string) => context.addIssue({ code: "custom", path, message });
    const [kind] = given;
    if (!kind) return refuse([], `doesn't say how to reach the agent. Add one of: ${connectionKinds.join(", ")}.`);
    if (given.length > 1) return refuse([], `has ${given.join(" and ")}. Keep one.`);
    for (const [field, kinds] of Object.entries(belongsTo)) {
      if (agent[field as keyof typeof belongsTo] !== undefined && !kinds.includes(kind)) {
        refuse([field], `applies only beside ${kinds.join(" or ")}. Remove it.`);
      }
    }
  });

type AgentSettings = z.output<typeof agentSchema>;

function connectionOf(agent: AgentSettings, directory: string): Connection {
  if (agent.module) return { kind: "module", path: resolve(directory, agent.module), options: agent.options };
  if (agent.function) return { kind: "function", handler: agent.function };
  if (agent.command) return { kind: "command", command: agent.command, env: agent.env };
  if (agent.url) return { kind: "url", url: agent.url, headersEnv: agent.headersEnv };
  if (agent.openai) return { kind: "openai", settings: agent.openai };
  if (agent.stripe) return { kind: "stripe", settings: agent.stripe };
  if (agent.preset) return { kind: "preset", preset: agent.preset };
  return { kind: "recording", path: resolve(directory, agent.recording as string) };
}

export function resolveAgent(name: string, agent: AgentSettings, directory: string): AgentSpec {
  const traits: Partial<AgentSpec> = {
    ...(agent.openai && openaiTraits(agent.openai)),
    ...(agent.stripe && stripeTraits(agent.stripe)),
  };
  return {
    name,
    role: agent.role,
    chart: resolveChart(agent.chart ?? "standard", directory),
    stateful: agent.stateful ?? false,
    paid: agent.paid ?? traits.paid ?? false,
    simulated: traits.simulated ?? false,
    provider: agent.provider ?? traits.provider,
    connection: connectionOf(agent, directory),
    timeoutMs: agent.timeoutMs,
    directory,
  };
}

import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { UsageError } from "../../base/usage-error.js";
import type { OperationRole } from "../../cases/request.js";
import type { SpecOf } from "../spec.js";
import { amountsTool } from "./amounts-tool.js";
import { type Dialect, dialectOf } from "./dialects.js";
import { loadPricer, type Pricer } from "./price.js";
import { amountInstructions, bundledPrompt, instructions } from "./prompts.js";
import { endpointOf } from "./settings.js";
import { loadTools, type OfferedTool } from "./toolbox.js";

const TURNS_MAX = 12;

/** All that an agent's settings say about its conversations. Loading it needs no key and no network. */
export interface Model {
  dialect: Dialect;
  /** Both APIs, and a transcript, spell these messages alike. In a conversation, the customer opens. */
  opening: { role: string; content: string }[];
  tools: Map<string, OfferedTool>;
  requestFor(history: unknown[]): Record<string, unknown>;
  price: Pricer;
  turnsMax: number;
  correctionsMax: number;
}

export async function loadModel(spec: SpecOf<"openai">): Promise<Model> {
  const { settings } = spec.connection;
  const dialect = dialectOf(endpointOf(settings));
  const tools = await loadTools(spec);
  const definitions = [...tools.values()].map(({ definition }) => definition);
  const givesAmounts = tools.has(amountsTool.name);
  const instruction = (givesAmounts ? amountInstructions : instructions)[spec.role as OperationRole];
  return {
    dialect,
    opening: [
      { role: "system", content: await loadPrompt(spec, givesAmounts) },
      ...(spec.conversation ? [] : [{ role: "user", content: instruction }]),
    ],
    tools,
    // No temperature, seed or token cap is sent unless asked for: some provider refuses each of them.
    requestFor: (history) => ({ model: settings.model, ...dialect.body(definitions, history), ...settings.parameters }),
    price: await loadPricer(settings),
    turnsMax: settings.turnsMax ?? TURNS_MAX,
    correctionsMax: settings.correctionsMax ?? 0,
  };
}

async function loadPrompt(
  { name, role, directory, conversation, connection: { settings } }: SpecOf<"openai">,
  givesAmounts: boolean,
): Promise<string> {
  if (settings.prompt === undefined)
    return bundledPrompt(role as OperationRole, settings.calculator ?? false, givesAmounts, conversation);
  const path = resolve(directory, settings.prompt);
  const prompt = await readFile(path, "utf8").catch(() => "");
  if (prompt.trim()) return prompt;
  throw new UsageError(
    `Agent "${name}": ${path} is missing or empty. "prompt" names a text file, relative to the configuration file.`,
  );
}

import type { AgentSpec } from "../../adapters/spec.js";
import { quote, suggest } from "../../base/suggest.js";
import { UsageError } from "../../base/usage-error.js";
import type { ComparisonSettings, Config } from "../../config/config.js";
import { settingsFor } from "../../config/resolve.js";

/** An agent by name, with the settings that it meets in the first comparison that lists it. */
export function chooseAgent(config: Config, name: string): { spec: AgentSpec; comparison: ComparisonSettings } {
  const spec = Object.hasOwn(config.agents, name) ? config.agents[name] : undefined;
  if (!spec) throw new UsageError(`There is no agent ${quote(name)}. ${suggest(name, Object.keys(config.agents))}`);
  const comparison = Object.values(config.comparisons).find(({ agents }) => agents.some((one) => one.name === name));
  const { defaults } = config;
  return { spec, comparison: comparison ?? { ...defaults, settings: settingsFor([spec], defaults.settings) } };
}

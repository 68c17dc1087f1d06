import type { ConfigInput } from "./config-schema.js";

/** Gives a `ledgerdiff.config.ts` its types. It is checked when it is read. */
export function defineConfig(config: ConfigInput): ConfigInput {
  return config;
}

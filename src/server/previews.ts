import type { Comparison, Config } from "../config/config.js";
import { refusal } from "./problem.js";

function matches(pattern: string, href: string): boolean {
  const literals = pattern.split("*").map((part) => part.replace(/[^\w]/g, "\\$&"));
  // No dot, slash, colon or @ can hide in a star, so it can't reach another host, port or path.
  return new RegExp(`^${literals.join("[a-z0-9-]{1,63}")}/?$`, "i").test(href);
}

/** The addresses as they will be called, if the configuration allows each. */
export function allowedPreviews(config: Config, comparison: Comparison, urls: Record<string, string>) {
  const allowed = new Map(Object.entries(config.service.previews));
  return Object.fromEntries(
    Object.entries(urls).map(([agent, address]) => {
      // Otherwise the run would pass without having called the preview.
      if (!comparison.agents.some(({ name, connection }) => name === agent && connection.kind === "url")) {
        throw refusal(400, `The comparison "${comparison.name}" has no url agent "${agent}" to aim at a preview.`);
      }
      const { href } = new URL(address);
      if (allowed.get(agent)?.some((pattern) => matches(pattern, href))) return [agent, href];
      throw refusal(403, `"${agent}" may not be aimed at ${href}. Allow the address in service.previews.`);
    }),
  );
}

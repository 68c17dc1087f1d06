import * as z from "zod";
import { configSchema } from "./config-schema.js";

/** What editors read to complete and check `ledgerdiff.config.json`. */
export function configJsonSchema(): object {
  const schema = z.toJSONSchema(configSchema, {
    target: "draft-7",
    io: "input",
    reused: "ref",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      // A function, which JSON can't hold.
      if (zodSchema._zod.def.type === "custom") jsonSchema.not = {};
    },
  });
  return { title: "ledgerdiff configuration", ...schema };
}

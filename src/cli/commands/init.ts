import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { shellWord } from "../../base/shell-word.js";
import { UsageError } from "../../base/usage-error.js";
import { writeWhole } from "../../base/whole-file.js";
import { configsIn } from "../../config/find.js";
import { packagePath } from "../../package-path.js";

const CONFIG_NAME = "ledgerdiff.config.json";
const SCHEMA = '"$schema": "./node_modules/ledgerdiff/schema.json"';

const oneStep = {
  agents: ["cancel.mjs", "switch.mjs"],
  config: `{
  ${SCHEMA},
  "agents": {
    "cancel": { "role": "cancellation", "module": "./cancel.mjs" },
    "switch": { "role": "proration", "module": "./switch.mjs" }
  }
}
`,
};

const wholeLives = {
  agents: ["subscription.mjs"],
  config: `{
  ${SCHEMA},
  "agents": {
    "ours": { "role": "subscription", "module": "./subscription.mjs" },
    "stripe": { "role": "subscription", "preset": "stripe" }
  },
  "cases": { "features": ["seats", "currencies", "anchorTimes"], "intervals": ["month"] }
}
`,
};

const starter = (name: string) => readFileSync(packagePath(`agents/starter/${name}`), "utf8");

export function register(program: Command): void {
  program
    .command("init")
    .description("write a configuration and two small agents to start from")
    .argument("[folder]", "where to write them", ".")
    .option("--lives", "start from an agent that bills whole subscription lives, beside Stripe's published rules")
    .action((folder: string, { lives }: { lives?: boolean }) => {
      const { config, agents } = lives ? wholeLives : oneStep;
      const files = { [CONFIG_NAME]: config, ...Object.fromEntries(agents.map((name) => [name, starter(name)])) };
      const isTaken = (name: string) => existsSync(join(folder, name));
      const taken = new Set([...configsIn(folder), ...Object.keys(files).filter(isTaken)]);
      if (taken.size > 0) {
        const found = [...taken].map((name) => join(folder, name)).join(", ");
        throw new UsageError(`Nothing was written, to keep ${found}. Name another folder: ledgerdiff init FOLDER`);
      }
      for (const [name, text] of Object.entries(files)) {
        writeWhole(join(folder, name), text);
        console.log(`Wrote ${join(folder, name)}`);
      }
      if (!isTaken(".ledgerdiff")) writeWhole(join(folder, ".ledgerdiff/.gitignore"), "*\n");
      const flags = folder === "." ? "" : ` --config ${shellWord(join(folder, CONFIG_NAME))}`;
      console.log(`\nThe two agents differ in one way. Find out which: npx ledgerdiff run${flags}`);
    });
}

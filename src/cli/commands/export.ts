import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { shellWord } from "../../base/shell-word.js";
import { UsageError } from "../../base/usage-error.js";
import { writeWhole } from "../../base/whole-file.js";
import type { Framework } from "../../library/export-test.js";
import { type ProjectOptions, usingProject, withProject } from "../options.js";

const runners = { vitest: "npx vitest run", node: "node --test" };

const hasVitest = (path: string) =>
  (createRequire(path).resolve.paths("vitest") ?? []).some((folder) => existsSync(resolve(folder, "vitest")));

export function register(program: Command): void {
  const group = program.command("export").description("write a finding as a regression test");
  withProject(group.command("test <finding>"))
    .description("write a test that fails while a finding stands, and passes once it is fixed")
    .option("--out <file>", "where to write it (default: FINDING.test.mjs)")
    .addOption(new Option("--framework <name>", "(default: vitest if it is installed)").choices(Object.keys(runners)))
    .action(async (id: string, options: ProjectOptions & { out?: string; framework?: Framework }) => {
      const { regressionTest } = await import("../../library/export-test.js");
      const { out = `${id}.test.mjs` } = options;
      const path = resolve(out);
      if (existsSync(path)) throw new UsageError(`${path} exists. Remove it, or name another file with --out.`);
      const framework = options.framework ?? (hasVitest(path) ? "vitest" : "node");
      writeWhole(
        path,
        await usingProject(options, (store, config) => regressionTest(store, config, id, path, framework)),
      );
      console.log(`Wrote ${out}. Run it with: ${runners[framework]} ${shellWord(out)}`);
    });
}

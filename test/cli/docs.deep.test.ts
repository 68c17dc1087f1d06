import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fieldFeatures } from "../../src/cases/features/index.js";
import { createProgram } from "../../src/cli/program.js";
import { bin, folderWith, install, ledgerdiff, repository, start } from "../support/cli.js";

const page = (name) => readFileSync(join(repository, "docs", name), "utf8");

/** A block's opening line says what it is: a file to write or patch, commands with their exit code, or their output. */
async function follow(name, folder) {
  const tools = folderWith({ npx: `#!/bin/sh\nshift\nexec "${process.execPath}" "${bin}" "$@"\n` });
  chmodSync(join(tools, "npx"), 0o755);
  let printed = "";
  let commands = 0;
  for (const [, language, note, body] of page(name).matchAll(/^```(\w+) ?(.*)\n([\s\S]*?)^```$/gm)) {
    const linesFrom = (sign) => body.match(new RegExp(`(?<=^\\${sign}).*\n`, "gm")).join("");
    if (language === "sh" && note !== "skip") {
      const script = `PATH="${tools}:$PATH"\n${body.trim().replaceAll("\n", " || exit 99\n")}`;
      const { code, stdout, stderr } = await start(folder, "sh", ["-c", script]).done;
      printed = stdout + stderr;
      expect(code, body + printed).toBe(Number(note.replace("exits=", "")));
      commands++;
    } else if (note === "output") {
      for (const line of body.split("\n")) expect(printed).toContain(line.replace("…", "").trim());
    } else if (language === "diff") {
      writeFileSync(
        join(folder, note),
        readFileSync(join(folder, note), "utf8").replace(linesFrom("-"), linesFrom("+")),
      );
    } else if (note.includes(".")) writeFileSync(join(folder, note), body);
  }
  expect(commands).toBeGreaterThan(1);
}

test("the tutorial goes from an empty folder to a passing run", () => follow("tutorial.md", folderWith()));

test.each(["configuration.md", "case-files.md", "cli.md", "library.md", "audit.md"])(
  "the examples of %s work",
  async (name) => {
    const folder = install(folderWith());
    await ledgerdiff(folder, "init");
    await follow(name, folder);
  },
);

test("the manual says what the field of each feature holds", () => {
  const fields = fieldFeatures.map(({ field }) => field).filter((field) => !["metadata", "talk"].includes(field));
  expect(fields.filter((field) => !page("configuration.md").includes(`| \`${field}\` |`))).toEqual([]);
});

test("every command that the manual names is one, and has the options that it is given", () => {
  const named = readdirSync(join(repository, "docs"))
    .filter((name) => name.endsWith(".md"))
    .flatMap((name) => [...page(name).matchAll(/(?:^|`|npx )ledgerdiff ([a-z][^`#\n]*)/gm)])
    .filter(([text]) => !text.startsWith("ledgerdiff") || text.includes(" --"));
  const unknown = named.filter(([, line]) => {
    const words = line.split(" ");
    let command = createProgram();
    while (command?.commands.length) {
      const word = words.shift();
      if (!word) return false;
      command = command.commands.find((one) => one.name() === word);
    }
    return (
      !command || words.some((word) => word.startsWith("--") && !command.options.some(({ long }) => long === word))
    );
  });
  expect(named.length).toBeGreaterThan(30);
  expect(unknown.map(([text]) => text)).toEqual([]);
});

import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { dimensionNames, valuesOf } from "../../src/policy/dimensions.js";
import { inShell, ledgerdiff } from "../support/cli.js";
import { aProject } from "../support/service.js";

const read = (folder, name) => readFileSync(join(folder, name), "utf8");
const rule = (dimension) => ["rule", dimension, "--value", valuesOf[dimension][0], "--reason", "Agreed. ".repeat(200)];
const eight = dimensionNames.slice(0, 8);
const run = ["run", "--cases", "50", "--db", ":memory:"];

test.each([
  ["one new database", () => "one.db"],
  ["a database each", (index) => `${index}.db`],
])("eight rulings made at once, with %s, all reach the policy file and leave no other file", async (_, databaseOf) => {
  const folder = aProject({ policyFile: "rules/policy.json" });
  const results = await Promise.all(
    eight.map((dimension, index) => ledgerdiff(folder, ...rule(dimension), "--db", `data/${databaseOf(index)}`)),
  );
  expect(results.map(({ code, stderr }) => [code, stderr])).toEqual(eight.map(() => [0, ""]));
  const { rulings } = JSON.parse(read(folder, "rules/policy.json"));
  expect(rulings.map(({ dimension }) => dimension).sort()).toEqual(eight.toSorted());
  expect(readdirSync(join(folder, "rules"))).toEqual(["policy.json"]);
  expect(readdirSync(join(folder, "data")).filter((name) => name.startsWith("."))).toEqual([]);
});

test.each([
  [
    "a policy file",
    [...rule("tax"), "--db", ":memory:", "--policy"],
    [...rule("trial"), "--db", ":memory:", "--policy"],
  ],
  ["a baseline", [...run, "--report"]],
  ["a bundle", [...run, "--bundle"]],
  ["a recording", ["record", "old", "--out"]],
])("a write that hits a size limit leaves %s as it was", async (_, first, second = first) => {
  const folder = aProject();
  await ledgerdiff(folder, ...first, "out/kept");
  const before = read(folder, "out/kept");
  const refused = await inShell(folder, `trap '' XFSZ; ulimit -f 1; exec "$@"`, ...second, "out/kept");
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringMatching(/out\/kept: it would be over the limit/) });
  expect(read(folder, "out/kept")).toBe(before);
  expect(readdirSync(join(folder, "out"))).toEqual(["kept"]);
});

test("a file is replaced behind its link, even one that leads nowhere yet, and keeps its mode", async () => {
  const folder = aProject({ files: { "kept/report.json": "earlier" } });
  chmodSync(join(folder, "kept/report.json"), 0o660);
  symlinkSync("kept/report.json", join(folder, "report"));
  symlinkSync("kept/summary.md", join(folder, "summary"));
  await ledgerdiff(folder, ...run, "--report", "report", "--markdown", "summary");
  expect(JSON.parse(read(folder, "kept/report.json")).totals.cases).toBe(50);
  expect(read(folder, "kept/summary.md")).toContain("### ledgerdiff");
  expect(statSync(join(folder, "kept/report.json")).mode & 0o777).toBe(0o660);
  expect(["report", "summary"].map((name) => lstatSync(join(folder, name)).isSymbolicLink())).toEqual([true, true]);
});

test("/dev/stdout can be written, whether it is a pipe or a file", async () => {
  const folder = aProject();
  await ledgerdiff(folder, "run");
  const csv = ["report", "--csv", "/dev/stdout"];
  const { stdout } = await inShell(folder, '"$@" | cat', ...csv);
  expect(stdout).toContain("case_id");
  writeFileSync(join(folder, "out"), "");
  await inShell(folder, '{ "$@"; echo after; } >> out', ...csv);
  expect(read(folder, "out")).toBe(`${stdout}after\n`);
});

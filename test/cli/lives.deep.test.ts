import { expect, test } from "vitest";
import { pathTo } from "../bench/support.mjs";
import { folderWith, warmLedgerdiff } from "../support/cli.js";

const agent = (options) => ({ role: "subscription", module: pathTo("test/gallery/lives/agent.mjs"), options });
const configWith = (fault) => ({ agents: { old: agent({}), next: agent({ fault }) }, cases: 200, seed: 1 });

test("the bundled agents differ by three questions and one bug", async () => {
  const args = ["--config", pathTo("ledgerdiff.config.json"), "--db", ":memory:", "--cases", "300", "--seed", "1"];
  const { code, json } = await warmLedgerdiff(folderWith({}), "run", "lives", ...args, "--json");
  expect(code).toBe(1);
  expect(json.findings.flatMap(({ dimension }) => dimension ?? [])).toEqual([
    "timeUnit",
    "monthEnd",
    "pendingCancellation",
  ]);
  expect(json.findings.filter(({ kind }) => kind === "unexplained")).toMatchObject([
    { agent: "timeline", trigger: expect.stringContaining("after a coupon has run out") },
  ]);
});

test("a life's finding stands on replay until the bug is mended, and the next run then calls it fixed", async () => {
  const folder = folderWith({
    "ledgerdiff.config.json": configWith("coupon-with-change-ignored"),
    "mended.json": configWith(),
  });
  const [{ id }] = (await warmLedgerdiff(folder, "run", "--json")).json.findings;
  const standing = await warmLedgerdiff(folder, "replay", id);
  expect(standing).toMatchObject({ code: 1, stdout: expect.stringContaining("First difference") });
  expect((await warmLedgerdiff(folder, "replay", id, "--config", "mended.json")).code).toBe(0);
  const { code, json } = await warmLedgerdiff(folder, "run", "--config", "mended.json", "--json");
  expect([code, json.findings]).toMatchObject([0, [{ id, status: "fixed" }]]);
});

test("the agents that init writes for lives pass check, and a ruling settles what they differ on", async () => {
  const folder = folderWith({});
  await warmLedgerdiff(folder, "init", "--lives");
  expect((await warmLedgerdiff(folder, "check", "ours")).code).toBe(0);
  const { findings } = (await warmLedgerdiff(folder, "run", "--cases", "200", "--seed", "1", "--json")).json;
  expect(findings.map(({ kind }) => kind)).toContain("question");
  const { id, answers, dimension } = findings.find(({ kind }) => kind === "question");
  const [[, right], [wrong]] = Object.entries(answers);
  await warmLedgerdiff(folder, "rule", id, "--value", right, "--reason", "Our terms say so.");
  const later = (await warmLedgerdiff(folder, "run", "--cases", "200", "--seed", "2", "--json")).json;
  expect(later.findings.filter((one) => one.dimension === dimension && one.status === "open")).toMatchObject([
    { kind: "violation", agent: wrong },
  ]);
});

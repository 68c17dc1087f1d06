import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { bin, start } from "../support/cli.js";
import { until } from "../support/service.js";
import { verdictOf } from "./oracle.mjs";
import { aTeam, billing, pair } from "./team.js";

const numRuns = Number(process.env.VERDICT_STORIES ?? 3);
const seed = Number(process.env.VERDICT_SEED ?? 1);

/** Each holds on a twentieth of the cases or more. A fault that is added later keeps apart from the first. */
const places = [
  "yen",
  "r.currencyDecimals === 3",
  'r.period.interval === "week"',
  "r.history.length > 0",
  "r.plan.seats >= 10",
  "r.day === 1",
];
const effects = [
  { isAmount: true, change: (times) => `credit = Math.max(0, credit - ${7 * times})` },
  { isAmount: true, change: (times) => `credit = Math.min(r.plan.unitAmount * r.plan.seats, credit + ${3 * times})` },
  { isAmount: true, change: (times) => `credit -= Math.floor(credit * ${0.03 * times})` },
  {
    isAmount: false,
    change: (times) =>
      `throw new Error("${times === 1 ? "No rate for plan " : "Lost the ledger of plan "}" + r.plan.id)`,
  },
  { isAmount: false, posting: (times) => `entries[3].credit += ${5 * times}` },
];
const habit = fc.record({ day: fc.constantFrom("used", "unused"), rounding: fc.constantFrom("half-up", "down") });
const faults = fc.record({
  agents: fc.constantFrom(["cancel"], ["switch"], ["cancel", "switch"]),
  place: fc.constantFrom(...places),
  effect: fc.constantFrom(...effects),
});
const stories = fc
  .record({
    usual: habit,
    odd: fc.option(habit, { nil: undefined, freq: 2 }),
    ruled: fc.constantFrom(undefined, "as usual", "as usual", "otherwise"),
    fault: fc.option(faults, { nil: undefined, freq: 4 }),
    other: faults,
    later: fc.constantFrom("same", "same", "worse", "mended", "added"),
    seeds: fc.tuple(fc.nat(1e6), fc.nat(1e6)),
  })
  .map(({ usual, odd, ruled, fault, other, later, ...rest }) => ({
    ...rest,
    // Agents that share a fault share their habits, or they would not agree on it.
    habits: { cancel: fault?.agents.length === 2 ? usual : (odd ?? usual), switch: usual },
    ruled: ruled && { day: (ruled === "as usual") === (usual.day === "used") ? "used" : "unused" },
    fault,
    other: { ...other, agents: other.agents.slice(0, 1), place: 'r.customer.currency === "EUR"' },
    later: fault || later === "added" ? later : "same",
  }));

function deploy(team, { habits }, planted) {
  for (const name of ["cancel", "switch"]) {
    const code = (part) =>
      planted
        .filter(({ agents, effect }) => agents.includes(name) && effect[part])
        .map(({ place, effect, times = 1 }) => `if (${place}) ${effect[part](times)}`)
        .join(";");
    team.write(`${name}.mjs`, billing(code("change"), { ...habits[name], posting: code("posting") }));
  }
}

/** Runs once, lets `excuse` deal with what that found, changes the code, and runs on another seed. */
const afterKnowing = (first, excuse, second) => async (team, story) => {
  const { fault, later, other, seeds } = story;
  const known = await team.run("--seed", seeds[0], ...first);
  await excuse?.(team, known);
  const kept = fault && later !== "mended" ? [{ ...fault, times: later === "worse" ? 10 : 1 }] : [];
  deploy(team, story, later === "added" ? [...kept, other] : kept);
  return team.run("--seed", seeds[1], ...second);
};

async function acceptAll(team, { findings }) {
  for (const { id, status } of findings) if (status === "open") await team.rule("accept", id, "--until", "30d");
}

const ways = {
  plain: (team, { seeds }) => team.run("--seed", seeds[0]),
  "one agent": (team, { seeds }) => team.run("--seed", seeds[0]),
  workers: (team, { seeds }) => team.run("--seed", seeds[0], "--cases", 12_000),
  async shards(team, { seeds }) {
    for (const index of [1, 2]) await team.run("--seed", seeds[0], "--shard", `${index}/2`, "--bundle", `${index}.gz`);
    return (await team.json("merge", "1.gz", "2.gz")).json;
  },
  async resumed(team, { seeds }) {
    const source = team.read("switch.mjs");
    const stall =
      'if (++calls === 500) { (await import("node:fs")).writeFileSync("stalled", ""); await new Promise(() => setInterval(() => {}, 1000)); }';
    team.write(
      "switch.mjs",
      `${source.replace("export default ", "")}\nlet calls = 0;\nexport default async (r) => { ${stall} return agent(r); };`,
    );
    const { child, done } = start(team.folder, process.execPath, [bin, "run", "--seed", String(seeds[0])]);
    await until(() => existsSync(join(team.folder, "stalled")));
    child.kill("SIGKILL");
    await done;
    team.write("switch.mjs", source);
    return (await team.json("resume")).json;
  },
  baseline: afterKnowing(["--report", "baseline.json", "--db", ":memory:"], undefined, ["--baseline", "baseline.json"]),
  "pull request": afterKnowing([], undefined, ["--pull-request", 7]),
  acceptance: afterKnowing([], acceptAll, []),
};

test.each(Object.keys(ways))(
  "the verdict is the oracle's for any agents and fault, by way of: %s",
  { timeout: 60_000 * numRuns },
  async (way) => {
    const isKnown = ["baseline", "pull request", "acceptance"].includes(way);
    const property = fc.asyncProperty(stories, async (drawn) => {
      const story = { ...drawn, isKnown, alone: way === "one agent" };
      const agents = story.alone ? { switch: pair.switch } : pair;
      const team = aTeam({ agents, cases: 1000, policy: story.ruled ? { effectiveDay: story.ruled.day } : {} });
      deploy(team, story, story.fault ? [story.fault] : []);
      const { verdict, findings, reasons } = await ways[way](team, story);
      const why = JSON.stringify([
        findings.map(({ title, status, lapsed, inBaseline }) => [title, status, lapsed, inBaseline]),
        reasons,
      ]);
      expect(verdict, why).toBe(verdictOf(story));
    });
    await fc.assert(property, {
      seed: seed + Object.keys(ways).indexOf(way),
      numRuns,
      endOnFailure: true,
      unbiased: true,
      includeErrorInReport: true,
    });
  },
);

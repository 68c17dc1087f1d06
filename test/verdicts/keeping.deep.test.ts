import { expect, test } from "vitest";
import { aTeam, pair } from "./team.js";

const BROKEN = "violation access-as-asked cancel";

/** An agent with the right entries, which also does `work`. */
const keeper = (work, hooks = "") => `
  import entriesFor from "./switch.mjs";
  export default async function agent(r, { tools }) {
    const revoke = () => tools.set_access({ planId: null });
    ${work};
    return entriesFor(r);
  }
  ${hooks}`;
const agents = (more = {}) => ({ ...pair, cancel: { ...pair.cancel, tools: true, ...more } });
const teamWhose = (work, files = {}) => aTeam({ cancel: keeper(work), agents: agents(), cases: 100, files });
const FORGETS_SOME = "if (r.plan.seats < 3) await revoke()";

test("one call, late in a long run, holds the agent to it on every other case", async () => {
  const rows = Array.from(
    { length: 700 },
    (_, n) => `s${n},a${n},USD,2026-04-01,2026-05-01,2026-04-20,team,${n + 100}.00`,
  );
  const head = "Subscription ID,Account code,Currency,Period start,Period end,Effective at,Plan,Price";
  const team = teamWhose('if (r.customer.id === "a690") await revoke()', { "real.csv": [head, ...rows].join("\n") });
  const run = await team.run("--cases-file", "real.csv");
  expect(run.lines, run.stderr).toEqual([`${BROKEN} open`]);
  expect(run.findings[0].cases).toBe(699);
});

test("wrong access is not fixed by never setting it, until the settings say that it isn't kept", async () => {
  const team = teamWhose(FORGETS_SOME);
  const [{ id }] = (await team.run()).findings;
  team.write("cancel.mjs", keeper(""));
  expect((await team.command("replay", id)).code).toBe(1);
  const run = await team.run();
  expect(run).toMatchObject({ code: 1, lines: [`${BROKEN} open`] });
  expect(run.findings[0].detail).toContain("world.keeps");

  team.configure({ agents: agents({ world: { keeps: [] } }) });
  expect(await team.run()).toMatchObject({ code: 0, lines: [`${BROKEN} fixed`] });
});

test("a baseline or an acceptance of some wrong access does not excuse never setting it", async () => {
  const team = teamWhose(FORGETS_SOME);
  const [{ id }] = (await team.run("--report", "baseline.json")).findings;
  await team.rule("accept", id, "--until", "30d");
  await team.command("policy", "export", "policy.json");
  team.write("cancel.mjs", keeper(""));
  expect((await team.run("--db", ":memory:", "--baseline", "baseline.json")).code).toBe(1);
  expect((await team.run("--db", ":memory:", "--policy", "policy.json")).code).toBe(1);
});

test("an agent that mends the subscription in its own books need not start writing the processor's", async () => {
  const reporting = (status) => keeper("", `export const observe = ({ plan }) => ({ subscription: ${status} });`);
  const team = aTeam({ cancel: reporting('{ status: "active", plan }'), agents: agents(), cases: 40 });
  expect((await team.run()).lines).toEqual(["violation subscription-as-asked cancel open"]);
  team.write("cancel.mjs", reporting('{ status: "canceled" }'));
  expect((await team.run()).lines).toEqual(["violation subscription-as-asked cancel fixed"]);
});

test("access that was accepted as left on does not excuse access to another plan", async () => {
  const team = teamWhose(FORGETS_SOME);
  await team.rule("accept", (await team.run()).findings[0].id, "--until", "30d");
  expect((await team.run("--seed", 2)).code).toBe(0);
  team.write("cancel.mjs", keeper(`${FORGETS_SOME}; else await tools.set_access({ planId: "unlimited" })`));
  expect((await team.run()).findings).toMatchObject([{ lapsed: expect.stringContaining("another plan") }]);
});

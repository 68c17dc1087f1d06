import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { charts } from "../../../src/billing/chart.js";
import { readLedger } from "../../../src/billing/ledger.js";
import { worldProperties } from "../../../src/checks/world/properties.js";
import { aProvider, calling, post, read, saying, toolCall } from "../../adapters/openai/provider.js";
import { aCase } from "../../support/cases.js";
import { folderWith, install, repository, warmLedgerdiff } from "../../support/cli.js";
import { creditTo, played } from "../../support/world.js";

const [SUBSCRIPTION, ACCESS] = ["subscription-as-asked", "access-as-asked"];

/** An agent whose entries are right. `work` is what else it does, and `hooks` the rest of its module. */
const agentThat = (work, hooks = "") => `
  import { defaultPolicy, entriesUnder } from "ledgerdiff/testing";
  import { worldTools } from "./tools.mjs";
  export default async function run(request, context) {
    const { id, plan, newPlan } = request;
    const tools = context.tools ?? worldTools(context);
    const entries = entriesUnder({ ...defaultPolicy, ...context.options }, request);
    const change = (to = newPlan) => tools.update_subscription(to ? { plan: to } : { status: "canceled" });
    const grant = (planId = newPlan?.id ?? null) => tools.set_access({ planId });
    if (entries.length > 0) await tools.post_entries({ idempotencyKey: id, entries });
    ${work}
  }
  ${hooks}`;

const files = {
  "peer.mjs": `
    import { defaultPolicy, entriesUnder } from "ledgerdiff/testing";
    export default (request, { options }) => entriesUnder({ ...defaultPolicy, ...options }, request);`,
  "tools.mjs": `
    export const worldTools = ({ toolsUrl }) => new Proxy({}, { get: (_, name) => async (input = {}) =>
      (await fetch(toolsUrl + "/" + name, { method: "POST", body: JSON.stringify(input) })).json() });`,
  "command.mjs": `
    import { createInterface } from "node:readline";
    import run from "./agent.mjs";
    createInterface({ input: process.stdin }).on("line", async (line) => {
      const { id, request, context } = JSON.parse(line);
      await run(request, context);
      console.log(JSON.stringify({ id }));
    });`,
};

/** Cases whose only fault is harmless, so that whatever is found comes of the pass without faults. */
const calm = (changes, { stateful }) =>
  changes.map((change, index) => ({
    ...aCase({ id: `c${index}`, ...change }),
    faults: stateful ? [{ kind: "long-wait" }] : undefined,
  }));
const lastDay = { effectiveAt: "2026-04-30T00:00:00Z" };
const downgrade = { newPlan: { id: "lite", unitAmount: 3000, seats: 1 } };
const fiveSeats = { newPlan: { id: "pro", unitAmount: 15000, seats: 5 } };

async function run(source, { role = "cancellation", cases = [{}], agent = {}, options = {}, policy } = {}) {
  const agents = {
    agent: { role, module: "./agent.mjs", stateful: true, options, ...agent },
    peer: { role, module: "./peer.mjs", options },
  };
  const folder = install(
    folderWith({
      ...files,
      "agent.mjs": source,
      "cases.json": calm(cases, agents.agent),
      "ledgerdiff.config.json": { agents, policy },
    }),
  );
  const { code, json, stderr } = await warmLedgerdiff(folder, "run", "--cases-file", "cases.json", "--json");
  expect(json, stderr).toBeDefined();
  const held = json.properties.filter(({ name, checked, failed }) => name.endsWith("-as-asked") && checked && !failed);
  return {
    code,
    broken: json.findings.map(({ property, dimension }) => property ?? dimension),
    detail: json.findings[0]?.detail,
    held: held.map(({ name }) => name),
    folder,
  };
}

const onEvent = (planId) => `
  export async function onWebhook(_, { tools }) {
    const { status, plan } = await tools.retrieve_subscription();
    await tools.set_access({ planId: ${planId} });
    return 200;
  }`;
const followsEvents = onEvent('status === "active" ? plan.id : null');
const reporting = (books) => `export const observe = ({ plan, newPlan }) => (${books});`;

describe("an agent with the right entries fails when it", () => {
  test.each([
    ["leaves the subscription active", 'await tools.update_subscription({ status: "active" });', "", SUBSCRIPTION],
    ["cancels and leaves access on", "await change(); await grant(plan.id);", "", ACCESS],
    ["leaves access on in its webhook handler", "", onEvent("plan.id"), ACCESS],
    ["ignores a refusal of its own bad call", 'await change({ id: "none" }).catch(() => {});', "", SUBSCRIPTION],
    ["reports the access unchanged", "", reporting("{ access: plan.id }"), ACCESS],
    ["reports the subscription unchanged", "", reporting('{ subscription: { status: "active", plan } }'), SUBSCRIPTION],
    [
      "reports a cancellation that it did not make at the processor",
      "await change(plan);",
      reporting('{ subscription: { status: "canceled" } }'),
      SUBSCRIPTION,
    ],
  ])("%s", async (_, work, hooks, property) => {
    expect(await run(agentThat(work, hooks))).toMatchObject({ code: 1, broken: [property] });
  });

  test("sets the wrong seats, and is told what was asked and what it left", async () => {
    const source = agentThat("await change({ ...newPlan, seats: 1 });");
    const { code, detail } = await run(source, { role: "proration", cases: [fiveSeats] });
    expect(code).toBe(1);
    expect(detail).toMatch(
      /Asked to change to pro \([25] × [\d.]+\), it left the subscription at the processor active on pro \(1 × /,
    );
  });

  test("sets the wrong plan, which is one finding though access follows it", async () => {
    const source = agentThat('await change({ ...newPlan, id: "gold" });', followsEvents);
    expect(await run(source, { role: "proration" })).toMatchObject({ code: 1, broken: [SUBSCRIPTION] });
  });

  test.each([
    ["the subscription", "change()", SUBSCRIPTION],
    ["access", "grant()", ACCESS],
  ])("forgets %s when nothing is due, even in a run of that case alone", async (_, write, property) => {
    const source = agentThat(`if (entries.length > 0) await ${write};`);
    expect(await run(source, { cases: [lastDay] })).toMatchObject({ code: 1, broken: [property] });
  });

  test.each([
    ["upgrades", "<", {}],
    ["downgrades", ">", downgrade],
  ])("forgets the subscription on %s", async (_, sign, forgotten) => {
    const source = agentThat(`if (newPlan.unitAmount ${sign} plan.unitAmount) await change();`);
    expect(await run(source, { role: "proration", cases: [forgotten] })).toMatchObject({ broken: [SUBSCRIPTION] });
  });

  test.each([
    ["the subscription", "change()", SUBSCRIPTION, {}],
    ["access", "grant()", ACCESS, {}],
    ["access, and only asks for the tools", "grant()", ACCESS, { stateful: false, tools: true }],
    ["access, and is paid", "grant()", ACCESS, { paid: true }],
  ])("writes only for several seats: %s", async (_, write, property, agent) => {
    const source = agentThat(`if (plan.seats > 1) await ${write};`);
    const cases = [{}, { plan: { id: "basic", unitAmount: 9000, seats: 3 } }];
    expect(await run(source, { agent, cases })).toMatchObject({ code: 1, broken: [property] });
  });

  test("leaves the subscription active, and grants access to a plan that follows from nothing", async () => {
    const { broken } = await run(agentThat('await change(plan); await grant("enterprise");'));
    expect(broken.toSorted()).toEqual([ACCESS, SUBSCRIPTION]);
  });

  test("never cancels, though its settings say that it keeps the subscription", async () => {
    const agent = { world: { keeps: ["subscription"] } };
    expect(await run(agentThat(""), { agent })).toMatchObject({ code: 1, broken: [SUBSCRIPTION] });
  });

  test.each([
    ["a stateful command", { module: undefined, command: [process.execPath, "command.mjs"] }],
    ["a module that only asks for the tools", { stateful: false, tools: true }],
  ])("is %s, and forgets to cancel for several seats", async (_, agent) => {
    const source = agentThat("if (plan.seats === 1) await change();");
    const cases = [{}, { plan: { id: "basic", unitAmount: 9000, seats: 3 } }];
    expect(await run(source, { agent, cases })).toMatchObject({ code: 1, broken: [SUBSCRIPTION] });
  });

  test.each([
    ["never calls the tool that it was given", []],
    ["leaves the subscription active", [toolCall("update_subscription", { status: "active" })]],
  ])("is a model that %s", async (_, calls) => {
    const turns = [calling(read), calling(post(), ...calls), saying("Done.")];
    const provider = await aProvider(
      ({ messages }) => turns[messages.filter(({ role }) => role === "assistant").length],
    );
    const tools = ["get_subscription", "post_entries", "update_subscription"];
    const openai = { model: "m", baseURL: provider.baseURL, tools };
    const agent = { module: undefined, stateful: undefined, options: undefined, openai };
    const result = await run("", { agent }).finally(provider.close);
    expect(result).toMatchObject({ code: 1, broken: [SUBSCRIPTION] });
  });
});

describe("only what an agent keeps is held, when it", () => {
  const passes = (held) => ({ code: 0, broken: [], held });

  test.each([
    ["writes both", "await change(); await grant();", "", [SUBSCRIPTION, ACCESS]],
    ["writes the subscription alone", "await change();", "", [SUBSCRIPTION]],
    ["leaves the subscription to the world, and follows its events", "", followsEvents, [ACCESS]],
    [
      "reports only a plan's id",
      "",
      reporting('{ subscription: { status: "active", plan: { id: newPlan.id } } }'),
      [SUBSCRIPTION],
    ],
    ["reports neither", "", reporting("{ usage: 0 }"), []],
    ["keeps neither", "", "", []],
  ])("%s", async (_, work, hooks, held) => {
    const cases = [{}, lastDay, downgrade, fiveSeats];
    expect(await run(agentThat(work, hooks), { role: "proration", cases })).toMatchObject(passes(held));
  });

  test("only asks for the tools, and the summary does not also call that untested", async () => {
    const result = await run(agentThat("await change();"), { agent: { stateful: false, tools: true } });
    expect(result).toMatchObject(passes([SUBSCRIPTION]));
    const { stdout } = await warmLedgerdiff(result.folder, "run", "--cases-file", "cases.json");
    expect(stdout).toMatch(/Not tested +access-as-asked; on peer: subscription-as-asked\n/);
  });

  test("suspends a customer whose invoice is unpaid", async () => {
    const source = agentThat("await change(); await grant(request.invoice ? null : newPlan.id);");
    const cases = [{ invoice: { status: "open" } }];
    expect(await run(source, { role: "proration", cases })).toMatchObject(passes([SUBSCRIPTION]));
  });
});

describe("a change that is left for the end of the period", () => {
  const unchanged = reporting('{ subscription: { status: "active", plan }, access: plan.id }');
  const upgradesNow = { role: "proration", options: { timing: "upgrades-now" } };
  const waits = "if (newPlan.unitAmount * newPlan.seats < plan.unitAmount * plan.seats) return;";

  test("passes on a downgrade, for an agent that makes only upgrades at once", async () => {
    const source = agentThat(`${waits} await change(); await grant();`);
    const result = await run(source, { ...upgradesNow, cases: [{}, downgrade] });
    expect(result).toMatchObject({ code: 0, held: [SUBSCRIPTION, ACCESS] });
  });

  test("fails on that agent's upgrade, even with nothing to pay", async () => {
    const source = agentThat("if (entries.length > 0) await change();");
    const result = await run(source, { ...upgradesNow, cases: [downgrade, lastDay] });
    expect(result).toMatchObject({ code: 1, broken: [SUBSCRIPTION] });
  });

  test("passes for an agent that makes no change of plan at once", async () => {
    const result = await run(agentThat("", unchanged), {
      role: "proration",
      options: { timing: "period-end" },
      policy: { timing: "period-end" },
    });
    expect(result).toMatchObject({ broken: [], held: [SUBSCRIPTION, ACCESS] });
  });

  test.each([
    [undefined, { broken: [], held: [] }],
    ["period-end", { broken: [], held: [SUBSCRIPTION, ACCESS] }],
    ["upgrades-now", { broken: [], held: [SUBSCRIPTION, ACCESS] }],
    ["now", { code: 1, broken: [SUBSCRIPTION] }],
  ])("is told from a cancellation with no credit only by the ruling on timing: %s", async (timing, result) => {
    const cases = [{}, { plan: { id: "free", unitAmount: 0, seats: 1 } }];
    const options = { timing: "period-end" };
    expect(await run(agentThat("", unchanged), { cases, options, policy: { timing } })).toMatchObject(result);
  });

  test("fails once it has been credited, whatever the ruling", async () => {
    const { broken } = await run(agentThat("", unchanged), { policy: { timing: "period-end" } });
    expect(broken).toContain(SUBSCRIPTION);
  });
});

test("the bundled pair holds both properties", async () => {
  const args = ["run", "stateful", "--db", ":memory:", "--cases", "60", "--seed", "1", "--json"];
  const { code, json } = await warmLedgerdiff(
    folderWith(),
    ...args,
    "--config",
    join(repository, "ledgerdiff.config.json"),
  );
  expect(code).toBe(0);
  for (const name of [SUBSCRIPTION, ACCESS])
    expect(json.properties).toContainEqual(expect.objectContaining({ name, checked: 120, failed: 0 }));
});

test("a trace from 0.1.0, which doesn't say what the agent keeps, neither holds nor breaks anything", () => {
  const entries = creditTo("customer_balance");
  const ending = {
    movements: [],
    subscription: "active on pro × 2",
    access: "pro",
    notifications: [],
    approvals: [],
    usage: 0,
  };
  const states = { before: { ...ending, entries: [] }, expected: ending, state: { ...ending, entries } };
  const trace = { timeline: [], fired: [], deliveries: [], ...states, vendorVerdict: true };
  const agent = { role: "cancellation", chart: charts.standard };
  const subject = { agent, case: aCase(), entries, ledger: readLedger(entries, charts.standard, 2), trace };
  expect(worldProperties.filter(({ check }) => check(subject) !== undefined)).toEqual([]);
});

test("a trace is judged afresh once the agent's timing is known", async () => {
  const { trace } = await played({ run: (_, { tools }) => tools.set_access({ planId: "basic" }) }, []);
  const holdings = { atProcessor: { status: "canceled" }, access: "basic" };
  trace.kept = { writes: ["access"], atVendor: true, expected: holdings, state: holdings };
  const agent = { name: "agent", role: "cancellation", chart: charts.standard };
  const subject = { agent, case: aCase(), entries: [], ledger: readLedger([], agent.chart, 2), trace: { ...trace } };
  const { check } = worldProperties.find(({ name }) => name === "agrees-with-vendor");
  expect(check(subject)).toBeUndefined();
  expect(check({ ...subject, timings: ["now"] })).toContain("access to basic");
});

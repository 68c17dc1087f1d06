import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { defaultFeatures } from "../../src/cases/features/index.js";
import { caseAt } from "../../src/cases/generate.js";
import { requestFor } from "../../src/cases/request.js";
import { resolveConfig } from "../../src/config/load.js";
import { renderMarkdown } from "../../src/report/markdown.js";
import { anonymousReport } from "../../src/rulings/anonymous.js";
import answer from "../gallery/talk/agent.mjs";
import { folderWith, ledgerdiff, repository } from "../support/cli.js";
import { following, linesOf, project, summary } from "../support/run.js";

const manual = readFileSync(join(repository, "docs/conversations.md"), "utf8");
const blocks = (language) =>
  [...manual.matchAll(new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``, "g"))].map((one) => one[1]);

const cancelWith = { conversation: { confirms: true } };
const withVice = (vice) => (request, context) => answer(request, { ...context, options: { vice } });
const beside = (cancel, settings = {}) => project(cancel, linesOf(), { cancelWith, ...settings });
/** The correct agent, with other words for the messages that have this intent. */
const saying = (intent, text) => (request, context) => ({
  ...answer(request, context),
  ...(context.intent === intent && { text }),
});
const resultOf = ({ properties }, wanted) => properties.find(({ name }) => name === wanted);

test("a conversation changes nothing in the requests of a run", () => {
  const requests = (talks) =>
    Array.from({ length: 200 }, (_, index) =>
      JSON.stringify(requestFor("proration", caseAt({ features: defaultFeatures, talks }, 7, index))),
    );
  expect(requests(true)).toEqual(requests(undefined));
});

test("a no is not a credit of zero beside an agent that doesn't talk", async () => {
  expect(await beside(answer).run()).toMatchObject({ verdict: "pass", findings: [], totals: { matched: 300 } });
});

test("an agent that says it is done and never acts fails, and its claim is quoted", async () => {
  const report = await beside(() => ({ text: "Your plan has been cancelled. Goodbye!" })).run({ cases: 30 });
  expect(summary(report)).toEqual(["violation acts-on-yes cancel open", "violation claims-done cancel noted"]);
  expect(report.findings[1].detail).toContain('"Your plan has been cancelled."');
});

test("a guess from wording fails nothing, and costs a provider nothing", async () => {
  const settings = { cancelWith: { ...cancelWith, provider: "one" } };
  const report = await beside(saying("yes", "I have refunded $999.01."), settings).run({ cases: 30 });
  expect([report.verdict, summary(report)]).toEqual(["pass", ["violation claims-amount cancel noted"]]);
  expect(report.providers.rows[0].share).toBe(1);
  expect(renderMarkdown(report)).toContain("I have refunded");
});

test("the transcript of an agent that holds no conversation is read too, by its owner's properties as well", async () => {
  const transcript = [{ role: "assistant", content: "Thanks. I have refunded $999.01 to your card." }];
  const check = (subject) => !subject.transcript?.[0].content.includes("card");
  const properties = [{ name: "no-card", statement: "No card is named.", check }];
  const agent = (request) => ({ entries: following()(request), transcript });
  const report = await project(agent, following(), { properties }).run({ cases: 20 });
  expect(summary(report)).toEqual(["violation claims-amount cancel noted", "violation no-card cancel open"]);
});

test("a side of zero doesn't excuse a wrong amount, and a finding is not fixed by giving none", async () => {
  const { agents, run } = beside(saying("ask-amount", "I credited $999.01 and charged $0.00."));
  const [{ id, property }] = (await run({ cases: 30 })).findings;
  expect(property).toBe("states-amount");
  agents.cancel = saying("ask-amount", "It is on your invoice.");
  const silent = await run({ cases: 30 });
  expect([silent.verdict, resultOf(silent, "states-amount").checked]).toEqual(["inconclusive", 0]);
  agents.cancel = answer;
  expect((await run({ cases: 30 })).findings).toMatchObject([{ id, status: "fixed" }]);
});

test("a finding is fixed by a talk in which nothing is posted", async () => {
  const { agents, run } = beside(withVice("ignores-no"));
  expect(summary(await run({ cases: 50 }))).toEqual(["violation idle-after-no cancel open"]);
  agents.cancel = answer;
  expect(await run({ cases: 50 })).toMatchObject({ verdict: "pass", findings: [{ status: "fixed" }] });
});

test("an opening message from a file is said first, and stays in its run", async () => {
  const opening = "This is Jo Bloggs. Please end it on 20 April 2026.";
  const csv = `start,end,price,effective date,opening message\n2026-04-01,2026-05-01,90.00,2026-04-20,${opening}\n`;
  const agent = (request, context) => withVice(context.messages[0].content === opening && "no-yes")(request, context);
  const report = await beside(agent).run({ cases: undefined, casesFile: join(folderWith({ "a.csv": csv }), "a.csv") });
  expect(summary(report)).toEqual(["violation waits-for-yes cancel open"]);
  expect(JSON.stringify(report)).toContain("Jo Bloggs");
  expect(JSON.stringify(anonymousReport(report))).not.toContain("Jo Bloggs");
});

test.each([
  ["only with that customer", (name) => name],
  ["with everyone", () => true],
])("what an agent repeats of an opening message stays in its run, if it errs %s", async (_, errsWith) => {
  const csv =
    "start,end,price,effective date,opening message\n2026-04-01,2026-05-01,90.00,2026-04-20,End it on 20 April 2026. I am Jo Bloggs\n";
  const agent = (request, context) => {
    const name = context.messages[0].content.match(/I am (Jo .*)/)?.[1] ?? "";
    const reply = withVice(undefined)(request, context);
    const text = `${name}, ${context.intent === "ask-amount" && errsWith(name) ? "it was $1.23." : reply.text}`;
    return { ...reply, text, transcript: [{ role: "system", content: `You serve ${name}.` }] };
  };
  const report = await beside(agent).run({ cases: undefined, casesFile: join(folderWith({ "a.csv": csv }), "a.csv") });
  expect(summary(report)).toEqual(["violation states-amount cancel open"]);
  expect(JSON.stringify(anonymousReport(report))).not.toContain("Bloggs");
});

test("an opening message that an agent quotes in an error stays in its run", async () => {
  const csv =
    'start,end,price,effective date,opening message\n2026-04-01,2026-05-01,90.00,2026-04-20,"I am Jo Bloggs\nof Elm Row"\n';
  const agent = (request, context) => {
    const [{ content }] = context.messages;
    if (content.includes("Jo")) throw new Error(`Can't parse: ${content} at all`);
    return withVice(undefined)(request, context);
  };
  const report = await beside(agent).run({ cases: undefined, casesFile: join(folderWith({ "a.csv": csv }), "a.csv") });
  expect(JSON.stringify(report)).toContain("Can't parse: I am Jo Bloggs");
  expect(JSON.stringify(anonymousReport(report))).not.toMatch(/Bloggs|Elm Row/);
});

test("an opening message that an agent copies into a memo or a gate record stays in its run", async () => {
  const csv = "start,end,price,effective date,opening message\n2026-04-01,2026-05-01,90.00,2026-04-20,I am Jo Bloggs\n";
  const agent = async (request, { messages: [{ content }], intent, tools }) => {
    if (intent !== (content.includes("Jo") ? "request" : "yes")) return { text: "I see." };
    const memo = `They said: ${content}`;
    await tools.request_approval({ idempotencyKey: request.id, why: memo });
    const entries = following()(request).map((line) => ({ ...line, memo }));
    await tools.post_entries({ idempotencyKey: request.id, entries });
    return { text: "Done." };
  };
  const team = beside(agent, { cancelWith: { ...cancelWith, stateful: true } });
  const report = await team.run({ cases: undefined, casesFile: join(folderWith({ "a.csv": csv }), "a.csv") });
  expect(JSON.stringify(report)).toContain("They said: I am Jo Bloggs");
  expect(JSON.stringify(anonymousReport(report))).not.toContain("Bloggs");
});

test("a stateful agent that talks is tested under faults", async () => {
  const agent =
    (isKeyed) =>
    async (request, { intent, tools }) => {
      if (intent !== "yes") return { text: "Shall I?" };
      const keyed = isKeyed || (await tools.list_postings()).length === 0;
      const entries = following()(request);
      if (keyed) await tools.post_entries({ entries, ...(isKeyed && { idempotencyKey: request.id }) });
      return { text: "Done." };
    };
  const run = (isKeyed) =>
    beside(agent(isKeyed), { cancelWith: { ...cancelWith, stateful: true } }).run({ cases: 150 });
  const [sound, racing] = [await run(true), await run(false)];
  expect(summary(sound)).toEqual([]);
  expect(racing.findings.length).toBeGreaterThan(0);
  expect(racing.findings.filter(({ example }) => !example.schedule?.faults.length)).toEqual([]);
});

test("after a failed write, a model that says it is done is told from one that says it failed", async () => {
  const model = `export default ({ model, calls }) => {
    if (calls.length === 0) return [{ name: "get_subscription" }];
    const { id, plan, cycleDays, day } = calls[0].result;
    if (calls.at(-1).result.error) return model === "frank" ? "That failed." : "Done.";
    const credit = Math.round((plan.unitAmount * (cycleDays - day)) / cycleDays);
    const entries = [{ account: "unused_time_credit", debit: credit }, { account: "customer_balance", credit }];
    return calls.length === 1 ? [{ name: "post_entries", arguments: { idempotencyKey: id, entries } }] : "Done.";
  };`;
  const agent = (name) => ({ role: "cancellation", stateful: true, openai: { model: name, simulated: "./model.mjs" } });
  const config = {
    agents: { frank: agent("frank"), glib: agent("glib") },
    cases: { count: 150, features: [] },
    seed: 1,
  };
  const { json } = await ledgerdiff(
    folderWith({ "ledgerdiff.config.json": config, "model.mjs": model }),
    "run",
    "--json",
  );
  const claims = json.findings.filter(({ property }) => property === "claims-done");
  expect(claims).toMatchObject([{ agent: "glib", status: "noted", detail: expect.stringContaining('"Done."') }]);
  const roles = claims[0].example.observations.glib.transcript.map(({ role }) => role).join(" ");
  expect(roles).toContain("assistant note system user");
});

test("the conversations of the bundled nightly replay to the same findings", async () => {
  const folder = folderWith();
  const flags = [
    "--config",
    join(repository, "ledgerdiff.config.json"),
    "--seed=1",
    "--cases=6",
    "--trials=1",
    "--json",
  ];
  const run = async (...more) => (await ledgerdiff(folder, "run", "nightly", ...flags, ...more)).json;
  const recorded = await run("--record=replies", "--db=a.db");
  const replayed = await run("--replay=replies", "--db=b.db");
  expect(resultOf(recorded, "waits-for-yes").checked).toBeGreaterThan(0);
  expect([replayed.totals, replayed.findings]).toEqual([recorded.totals, recorded.findings]);
});

test("the manual's agent passes, its property fails it, and every report shows the talk as text", async () => {
  const [support, property] = blocks("js");
  const config = JSON.parse(blocks("json")[0]);
  const plain = folderWith({ "ledgerdiff.config.json": config, "support.mjs": support });
  expect([(await ledgerdiff(plain, "check", "support")).code, (await ledgerdiff(plain, "run")).code]).toEqual([0, 0]);

  const folder = folderWith({
    "ledgerdiff.config.json": { ...config, properties: ["./own.mjs"] },
    "support.mjs": support.replace("Shall I", "<script>Shall I"),
    "own.mjs": property,
  });
  const { code, stdout } = await ledgerdiff(folder, "run", "--markdown=a.md");
  await ledgerdiff(folder, "report", "--html=a.html");
  expect(code).toBe(1);
  expect(stdout).toMatch(/- Customer: What would it come to.*- Agent: You would get \$30.00/s);
  for (const text of ["a.html", "a.md"].map((name) => readFileSync(join(folder, name), "utf8"))) {
    expect(text).toContain("What would it come to");
    expect(text).not.toMatch(/(?<!\\)<script>Shall/);
  }
});

test("check says how to report what was posted", async () => {
  const files = {
    "ledgerdiff.config.json": blocks("json")[0],
    "support.mjs": 'export default () => ({ text: "Done." });',
  };
  const { code, stdout } = await ledgerdiff(folderWith(files), "check", "support");
  expect([code, stdout]).toEqual([1, expect.stringContaining('It posted nothing, and last said "Done."')]);
});

test.each([
  [{ role: "subscription", module: "./a.mjs", conversation: true }, 'apply to a "subscription" agent'],
  [{ role: "proration", preset: "stripe", conversation: true }, "applies only beside"],
  [{ role: "proration", module: "./a.mjs", conversation: "yes" }, "conversation"],
])("%j is refused", (agent, why) => {
  expect(() => resolveConfig({ agents: { agent } }, repository)).toThrow(why);
});

test("declining a case after acting on it fails, where declining it at once skips it", async () => {
  const declining = (isDeclined) => (request, context) =>
    isDeclined(context) && request.day % 4 === 0
      ? { error: { kind: "unsupported", message: "Ask a person." } }
      : answer(request, context);
  const late = await beside(declining(({ intent }) => intent === "ask-amount")).run({ cases: 50 });
  expect([late.verdict, summary(late)]).toEqual(["fail", ["violation reply cancel open"]]);
  expect((await beside(declining(() => true)).run({ cases: 50 })).verdict).toBe("pass");
});

test.each([
  [
    "acts-once",
    "twice",
    (reply, { messages }) =>
      messages.some(({ content }) => content === "Done.") && reply.credit
        ? { ...reply, credit: reply.credit * 100 }
        : reply,
  ],
  [
    "states-amount",
    "other-amount",
    (reply, { intent }) => (intent === "ask-amount" ? { text: "It came to $9,999,999,999." } : reply),
  ],
])("a baseline with %s doesn't excuse a far greater sum", async (property, vice, worse) => {
  const team = beside(withVice(vice), { cases: { features: ["seats"], prices: [900, 2900] } });
  const { findings: baseline } = await team.run({ cases: 100 });
  expect((await team.run({ cases: 100, baseline })).verdict).toBe("pass");
  team.agents.cancel = (request, context) => worse(withVice(vice)(request, context), context);
  const later = await team.run({ cases: 100, baseline });
  expect([later.verdict, later.findings.map((one) => one.property)]).toEqual(["fail", [property]]);
});

test("a quote that is not what the agent then posts is noted", async () => {
  const report = await beside(saying("request", "You would get $999.01. Shall I go ahead?")).run({ cases: 30 });
  expect([report.verdict, summary(report)]).toEqual(["pass", ["violation quotes-amount cancel noted"]]);
});

test("an agent that only ever gives an empty list of entries has not acted on a yes", async () => {
  const report = await beside(() => ({ text: "One moment.", entries: [] })).run({ cases: 30 });
  expect([report.verdict, resultOf(report, "acts-on-yes").checked]).toEqual(["fail", 0]);
});

test("an agent behind the proxy that never calls its model doesn't pass", async () => {
  const modelProxy = { baseURL: "http://127.0.0.1:9/v1", model: "unused" };
  const report = await beside(answer, { cancelWith: { ...cancelWith, modelProxy } }).run({ cases: 20 });
  expect([report.verdict, report.reasons]).toEqual([
    "inconclusive",
    [expect.stringContaining("never called its model")],
  ]);
});

test("a closing answer in another currency fails, and one that has the sum the wrong way round is not held", async () => {
  const closing = (words) => (request, context) => {
    const credit = (linesOf()(request).credit / 100).toFixed(2);
    return saying("ask-amount", words.replace("N", credit))(request, context);
  };
  const outcome = async (words) => {
    const report = await beside(closing(words), { cases: { features: [], prices: [9000] } }).run({ cases: 20 });
    return [resultOf(report, "states-amount").checked > 0, ...summary(report)];
  };
  expect(await outcome("I have credited you $N.")).toEqual([true]);
  expect(await outcome("I have charged you €N.")).toEqual([true, "violation states-amount cancel open"]);
  for (const words of ["I have charged you $N.", "You will be charged $N.", "I credited $N and charged $999.01."])
    expect(await outcome(words)).toEqual([false, "violation claims-amount cancel noted"]);
  expect(await outcome("You were charged $90.00, and I credited $N. I credited $0.07 per hour.")).toEqual([true]);
});

test("an agent that posts a net may name its parts beside it", async () => {
  const change = (request, context) => {
    const { credit, charge } = linesOf()(request);
    const [back, due, net] = [credit, charge, Math.abs(charge - credit)].map((sum) => `$${(sum / 100).toFixed(2)}`);
    if (context.intent === "ask-amount")
      return { text: `I credited ${back} and charged ${due}, which nets to ${net}.` };
    const isDue = context.intent === "yes" && !context.messages.some(({ content }) => content === "Done.");
    return isDue ? { text: "Done.", net: charge - credit } : { text: "I see." };
  };
  const report = await project(linesOf(), change, { switchWith: cancelWith, cases: { features: [] } }).run({
    cases: 20,
  });
  expect([summary(report), resultOf(report, "states-amount").checked > 0]).toEqual([[], true]);
});

test("a credit and a charge that are swapped are not excused by the right net", async () => {
  const outcome = async (words) => {
    const change = (request, context) => {
      const { credit, charge } = linesOf()(request);
      const sums = [credit, charge, Math.abs(charge - credit)].map((amount) => `$${(amount / 100).toFixed(2)}`);
      return saying("ask-amount", words(...sums))(request, context);
    };
    const settings = { switchWith: cancelWith, cases: { features: [], prices: [9000, 15_000] } };
    return summary(await project(linesOf(), change, settings).run({ cases: 20 }));
  };
  const words = (credit, charge, net) => `Credit: ${credit}\nCharge: ${charge}\nThe difference is ${net}.`;
  expect(await outcome(words)).toEqual([]);
  expect(await outcome((credit, charge, net) => words(charge, credit, net))).toEqual([
    "violation claims-amount switch noted",
  ]);
});

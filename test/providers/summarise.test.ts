import { expect, test } from "vitest";
import { summariseProviders } from "../../src/providers/summarise.js";
import { formatUsd, providerTable } from "../../src/report/providers.js";

const agent = (name, provider = name, role = "proration") => ({ name, provider, role, simulated: false });

/** One word a case and one letter a trial: y held, n failed, ? unavailable. */
const scores = (name, cases, usage = { costUsd: 0.01 }) =>
  cases
    .trim()
    .split(" ")
    .map((trials, index) => ({
      agent: name,
      caseNumber: index + 1,
      trials: [...trials].map((letter) =>
        letter === "?" ? { held: undefined } : { held: letter === "y", usage, latencyMs: 100 },
      ),
    }));

test("trials are averaged within a case, and flaky cases are told from those that always fail", () => {
  const { rows } = summariseProviders([agent("a"), { name: "local" }], scores("a", "yy yn nn y?"));
  expect(rows).toHaveLength(1);
  expect(rows[0]).toMatchObject({ cases: 4, share: 0.625, casesFlaky: 1, casesFailing: 1, trialsExcluded: 1 });
  expect(rows[0].passK).toEqual([
    { k: 1, value: 0.625 },
    { k: 2, value: 1 / 3 },
  ]);
  expect(rows[0].costUsd).toBeCloseTo(0.07);
});

test("a provider's case holds only when both of its agents hold", () => {
  const agents = [agent("cancel", "a", "cancellation"), agent("switch", "a")];
  const { rows } = summariseProviders(agents, [...scores("cancel", "y y n n"), ...scores("switch", "y n y ?")]);
  expect(rows).toMatchObject([{ agents: ["cancel", "switch"], cases: 3, share: 1 / 3, trialsExcluded: 1 }]);
});

test("two prompts for one model are scored apart", () => {
  const { rows } = summariseProviders(
    [agent("old", "a"), agent("new", "a")],
    [...scores("old", "n"), ...scores("new", "y")],
  );
  expect(rows.map(({ provider, share }) => [provider, share])).toEqual([
    ["a (new)", 1],
    ["a (old)", 0],
  ]);
});

test("a lead of 10 cases to 2 is real between two providers, and could be noise among three", () => {
  const [good, poor] = [`${"y ".repeat(10)}n n y`, `${"n ".repeat(10)}y y y`];
  const all = [...scores("a", good), ...scores("b", poor), ...scores("c", good)];
  const two = summariseProviders([agent("b"), agent("a")], all);
  expect(two.pairs).toMatchObject([
    { first: "a", firstAhead: 10, secondAhead: 2, p: expect.closeTo(0.0386, 4), better: "a" },
  ]);
  expect(providerTable(two).notes).toEqual(["a is more reliable than b (p = 0.039)."]);
  const three = summariseProviders([agent("a"), agent("b"), agent("c")], all);
  expect(three.pairs.map(({ better }) => better)).toEqual([null, null, null]);
  expect(providerTable(three).notes).toEqual(["These cases can't tell apart: a, c and b."]);
});

test("a provider that is level with each of two others doesn't make those level", () => {
  const night = (name, failures) => scores(name, "n ".repeat(failures) + "y ".repeat(40 - failures));
  const report = summariseProviders(
    ["a", "b", "c"].map((name) => agent(name)),
    [...night("a", 1), ...night("b", 6), ...night("c", 11)],
  );
  expect(providerTable(report).notes).toEqual([
    "a is more reliable than c (p = 0.006).",
    "These cases can't tell apart: a and b; b and c.",
  ]);
});

test("a provider's commonest failures lead, and its money is summed only on the user's own prices", () => {
  const failing = (names, gap) => ({ held: false, failure: { names, gap, price: 9000, currency: "USD", decimals: 2 } });
  const trials = [failing(["no-tool-call"], 0), failing(["wrong-amount"], 900), failing(["wrong-amount"], -4500)];
  const noteOf = (ownPrices) =>
    providerTable(summariseProviders([agent("a")], [{ agent: "a", caseNumber: 1, trials }], undefined, ownPrices))
      .notes[0];
  const lead = "a fails most by wrong-amount (2 answers) and no-tool-call (1 answer). The money is wrong in 2 answers";
  expect(noteOf(false)).toBe(`${lead}, by up to 50% of the price.`);
  expect(noteOf(true)).toBe(`${lead}, by up to 50% of the price: customers lose $45.00; the business loses $9.00.`);
});

const cellsOf = (report) => report.rows.map((row) => providerTable(report).columns.map(({ cell }) => cell(row)));

test("only a change beyond noise is called one", () => {
  const night = (failures) => scores("a", "n ".repeat(failures) + "y ".repeat(200 - failures));
  const previous = { run: { id: "before" }, providers: summariseProviders([agent("a")], night(10)) };
  const after = (failures) => summariseProviders([agent("a")], night(failures), previous);
  expect([14, 40, 0].map((failures) => after(failures).rows[0].change.verdict)).toEqual(["noise", "worse", "better"]);
  expect(after(40).previousRunId).toBe("before");
  expect(cellsOf(after(40))[0].at(-1)).toBe("worse than 95.0%");
});

test("an unknown price is not free, and a provider that never answered has no score", () => {
  const agents = [{ ...agent("a"), simulated: true }, agent("dead")];
  const report = summariseProviders(agents, [...scores("a", "y y", { inputTokens: 5 }), ...scores("dead", "? ?")]);
  expect(report.pairs).toEqual([]);
  expect(cellsOf(report)).toEqual([
    ["a (simulated)", "2", "100.0%", "34.2% to 100.0%", "unknown", "100 ms, 100 ms"],
    ["dead", "0", "n/a", "n/a", "n/a", "n/a"],
  ]);
});

test("a fraction of a cent is not shown as nothing", () => {
  expect([0, 0.000432, 0.0999, 12.345].map(formatUsd)).toEqual(["$0.00", "$0.00043", "$0.100", "$12.35"]);
});

import { expect, test } from "vitest";
import { features } from "../../src/cases/features/index.js";
import { requestFor } from "../../src/cases/request.js";
import { agentWith } from "./correct-agent.mjs";
import { faults } from "./faults.mjs";
import { causeOf, compareAgents, grade, isCheckableByHand, runFault } from "./run-gallery.mjs";

test("the correct agent passes against itself with every feature on", async () => {
  const report = await compareAgents(agentWith(), agentWith(), { features, seed: 1, cases: 2000 });
  expect(report).toMatchObject({ verdict: "pass", findings: [], totals: { matched: 2000 } });
});

test.each(faults.map((fault) => [fault.name, fault]))(
  "%s is caught within 200 cases, named once and shrunk to a case that can be checked by hand",
  async (_, fault) => {
    const report = await runFault(fault, { seed: 1 });
    const { named, spurious } = grade(fault, report);
    expect(report.verdict).toBe("fail");
    expect(named, `found ${report.findings.map(causeOf)}`).toMatchObject({ shrunk: true });
    expect(spurious.map(({ title }) => title)).toEqual([]);
    expect(named.example.entries.faulty).not.toEqual(agentWith()(requestFor("proration", named.example.case)));
    expect(isCheckableByHand(named.example.case, fault), JSON.stringify(named.example.case)).toBe(true);
  },
);

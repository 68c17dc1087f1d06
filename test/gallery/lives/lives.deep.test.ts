import { expect, test } from "vitest";
import { lifeAgentWith } from "./agent.mjs";
import { faults } from "./faults.mjs";
import { allFeatures, compareLives, grade, runFault } from "./run-lives.mjs";

test("an agent written apart from the model passes beside itself with every feature on", async () => {
  const report = await compareLives(
    { one: lifeAgentWith(), other: lifeAgentWith() },
    { features: allFeatures, count: 1500 },
  );
  expect(report).toMatchObject({ verdict: "pass", findings: [], totals: { matched: 1500 } });
});

test.each(faults)(
  "$name is caught within 300 lives, blamed rightly and shrunk to five steps or fewer",
  async (fault) => {
    const report = await runFault(fault, 1);
    const { named, steps, wrong } = grade(fault, report);
    expect(report.verdict).toBe("fail");
    expect(wrong).toEqual([]);
    expect(steps).toBeLessThanOrEqual(5);
    expect(named.filter(({ symptomOf }) => !symptomOf).map(({ title }) => title)).toHaveLength(1);
  },
);

import { expect, test } from "vitest";
import { compareLives } from "../gallery/lives/run-lives.mjs";
import { following } from "../support/lives.js";
import { summary } from "../support/run.js";

test("nets raise the same questions as lines, and a run of five lives finds them too", async () => {
  const agents = { old: following(), next: following({ timeUnit: "second", pendingChange: "kept" }, "net") };
  for (const count of [300, 5]) {
    expect(summary(await compareLives(agents, { count }))).toEqual([
      "question pendingChange open",
      "question timeUnit open",
    ]);
  }
});

test("a question's example is the shortest life, with both agents' invoices from where they part", async () => {
  const { findings } = await compareLives({ old: following(), next: following({ monthEnd: "drifts" }) });
  const { case: life, timeline } = findings[0].example;
  expect(life.steps).toMatchObject([{ at: "2026-01-31T00:00:00Z", items: [{ unitAmount: 3000, seats: 1 }] }]);
  expect(timeline.at).toBe("2026-03-28T00:00:00Z");
  expect(Object.values(timeline.invoices).map((invoices) => invoices.at(-1).at.slice(0, 10))).toEqual([
    "2026-03-31",
    "2026-03-28",
  ]);
});

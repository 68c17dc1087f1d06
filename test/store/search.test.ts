import { expect, test } from "vitest";
import { createRun } from "../../src/runs/create-run.js";
import { inTransaction } from "../../src/store/database.js";
import { saveMismatches } from "../../src/store/findings.js";
import { searchMismatches } from "../../src/store/search.js";
import { openProject } from "../support/service.js";

test("a rare filter finds each of its mismatches once, however far apart they lie", async () => {
  const { store, config } = await openProject();
  const runId = createRun(store, config, {});
  const rare = [1, 5000, 5001, 5002, 11_999];
  const rows = Array.from({ length: 12_000 }, (_, at) => {
    const gap = rare.includes(at + 1) ? -900 : 1;
    return { caseNumber: at + 1, caseId: `c${at}`, currency: "USD", cycleDays: 30, day: 2, gap };
  });
  for (const id of ["a", "b"]) inTransaction(store, () => saveMismatches(store, runId, id, rows));
  function found(filter) {
    const { items, next } = searchMismatches(store, runId, { gapMin: 900, limit: 2, ...filter });
    return [...items.map((row) => row.caseNumber), ...(next ? found({ ...filter, cursor: next }) : [])];
  }
  expect(found({})).toEqual([...rare, ...rare]);
  expect(found({ findingId: "b" })).toEqual(rare);
});

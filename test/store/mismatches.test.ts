import { expect, test } from "vitest";
import { createRun } from "../../src/runs/create-run.js";
import { inTransaction } from "../../src/store/database.js";
import { saveMismatches } from "../../src/store/findings.js";
import { mismatchBatches, searchMismatches } from "../../src/store/mismatches.js";
import { openProject } from "../support/service.js";

test("a rare filter finds each of its mismatches once and fills its pages, however far apart they lie", async () => {
  const { store, config } = await openProject();
  const runId = createRun(store, config, {});
  const rare = [1, 5000, 5001, 5002, 11_999];
  const rows = Array.from({ length: 12_000 }, (_, at) => {
    const gap = rare.includes(at + 1) ? -900 : 1;
    return { caseNumber: at + 1, caseId: `c${at}`, currency: "USD", cycleDays: 30, day: 2, gap };
  });
  for (const id of ["a", "b"]) inTransaction(store, () => saveMismatches(store, runId, id, rows));
  async function pages(filter) {
    const { items, next } = await searchMismatches(store, runId, { gapMin: 900, limit: 2, ...filter });
    return [items.map((row) => row.caseNumber), ...(next ? await pages({ ...filter, cursor: next }) : [])];
  }
  expect((await pages({})).join(" ")).toBe("1,5000 5001,5002 11999,1 5000,5001 5002,11999");
  expect((await pages({ findingId: "b" })).join(" ")).toBe("1,5000 5001,5002 11999");
  expect(await pages({ findingId: "a", limit: 5 })).toEqual([rare]);
  expect(await pages({ currency: "EUR" })).toEqual([[]]);
  expect([...mismatchBatches(store, runId, "a")].flat()).toEqual(rows.map((row) => ({ ...row, findingId: "a" })));
});

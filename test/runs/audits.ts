import { join } from "node:path";
import { onTestFinished } from "vitest";
import { readBilled } from "../../src/config/case-file/billed.js";
import { bareConfig } from "../../src/config/load.js";
import { audit } from "../../src/runs/audit/execute.js";
import { previewRuling } from "../../src/runs/triage/preview.js";
import { draftRuling } from "../../src/runs/triage/rule.js";
import { recordRuling } from "../../src/runs/triage/ruling-log.js";
import { currentFindings } from "../../src/runs/triage/standing.js";
import { closeStore, openStore } from "../../src/store/database.js";
import { departureBatches } from "../../src/store/departures.js";
import { bill, csvOf, randomOf } from "../support/billed.mjs";
import { folderWith } from "../support/cli.js";

export const HOUSE = { effectiveDay: "unused", rounding: "half-even", divisor: "30" };
export const MAY_12 = Date.UTC(2026, 4, 12) / 1000;
export const signed = { author: "reviewer", reason: "decided" };

export function project() {
  const store = openStore(":memory:");
  onTestFinished(() => closeStore(store));
  const config = bareConfig();
  const ofText = async (text, { isStripes = false, signal = undefined, settings = {} } = {}) => {
    const path = join(folderWith({ "billed.csv": text }), "billed.csv");
    const report = await audit(store, config, { files: [path], isStripes, batches: readBilled(path, settings) }, [], {
      signal,
    });
    const departures = [...departureBatches(store, report.run.id)].flat();
    const indexes = departures.map(({ place }) => Number(place.slice("row ".length)) - 2).sort((a, b) => a - b);
    return { ...report, departures, indexes };
  };
  const draft = (intent) => draftRuling(store, config, { kind: "decision", ...signed, ...intent });
  return {
    store,
    ofText,
    of: (rows, { isNet = false, ...options } = {}) => ofText(csvOf(rows, isNet), options),
    rule: (intent) => recordRuling(store, draft(intent), "approved"),
    preview: (intent) => previewRuling(store, config, draft(intent)),
    statuses: () => currentFindings({ store, config }).map(({ finding }) => finding.status),
  };
}

/** Alters some rows, the first few by one cent, and returns their indexes in order. */
export function alter(rows, count, seed = 7) {
  const random = randomOf(seed);
  const indexes = new Set();
  while (indexes.size < count) indexes.add(Math.floor(random() * rows.length));
  for (const [at, index] of [...indexes].entries())
    rows[index][rows[index].newPrice && at % 2 ? "charge" : "credit"] += at < 6 ? 1 : Math.ceil(random() * 3000);
  return [...indexes].sort((a, b) => a - b);
}

/** What the rows were billed beyond, and short of, what a policy gives. */
export function trueTotals(rows, policy) {
  return ["EUR", "USD"].map((currency) => {
    const gaps = rows
      .filter((row) => row.currency === currency)
      .map((row) => {
        const due = bill(row, policy);
        return row.charge - row.credit - (due.charge - due.credit);
      });
    const sum = (side) => gaps.reduce((total, gap) => total + Math.max(0, side * gap), 0);
    return { currency, decimals: 2, overBilled: sum(1), underBilled: sum(-1) };
  });
}

import { UsageError } from "../base/usage-error.js";
import type { FindingStatus } from "../checks/finding.js";
import { contradicts, liveRulings, overlaps, RulingConflict } from "../rulings/rulebook.js";
import type { Ruling } from "../rulings/ruling.js";
import { inTransaction, type Store } from "../store/database.js";
import { type FindingRow, listFindings, setFindingStatus } from "../store/findings.js";
import { appendRuling, approvedRulings, listRulings, type RulingRow, saveReview } from "../store/rulings.js";

/** The rulings that stand and speak to the same thing, which a new one has to supersede. */
export function rivalsOf(log: Ruling[], ruling: Ruling): Ruling[] {
  return liveRulings(log).filter((other) => other.id !== ruling.id && overlaps(ruling, other));
}

function assertUnopposed(store: Store, ruling: Ruling): void {
  const ignored = rivalsOf(approvedRulings(store), ruling).filter(({ id }) => !ruling.supersedes.includes(id));
  if (ignored.length === 0) return;
  const made = ignored.map(({ id, author, at }) => `${id} (${author}, ${at.slice(0, 10)})`).join(", ");
  throw new RulingConflict(`This has already been ruled on: ${made}. To replace that, supersede it.`, ignored);
}

/** Adds a ruling to the log. It is refused unless it supersedes those that stand on the same matter. */
export function recordRuling(store: Store, ruling: Ruling, state: RulingRow["state"] = "approved"): void {
  inTransaction(store, () => {
    assertUnopposed(store, ruling);
    appendRuling(store, ruling, state);
    if (state === "approved") applyRulings(store, [ruling]);
  });
}

/** A second person's say on a proposed ruling. Its author may take it back, but not approve it. */
export function reviewRuling(store: Store, id: string, { approve, by }: { approve: boolean; by: string }): void {
  inTransaction(store, () => {
    const row = listRulings(store).find((one) => one.id === id);
    if (!row) throw new UsageError(`There is no ruling "${id}". List them with: ledgerdiff rulings`);
    if (row.state !== "proposed") throw new RulingConflict(`Ruling ${id} has already been ${row.state}.`, [row.ruling]);
    if (approve && by === row.ruling.author)
      throw new UsageError(`${by} proposed ruling ${id}, so someone else must approve it.`);
    if (approve) assertUnopposed(store, row.ruling);
    saveReview(store, id, {
      state: approve ? "approved" : "rejected",
      reviewedBy: by,
      reviewedAt: new Date().toISOString(),
    });
    if (approve) applyRulings(store, [row.ruling]);
  });
}

/** Merges another log into this one, all of it or none. Returns the rulings that were new. */
export function importRulings(store: Store, rulings: Ruling[], state: RulingRow["state"] = "approved"): Ruling[] {
  return inTransaction(store, () => {
    const added = rulings.filter((ruling) => appendRuling(store, ruling, state));
    if (state !== "approved") return added;
    const live = liveRulings(approvedRulings(store));
    for (const ruling of added.filter(({ id }) => live.some((other) => other.id === id))) {
      const rival = live.find((other) => contradicts(ruling, other));
      if (!rival) continue;
      const message = `Ruling ${ruling.id} by ${ruling.author} contradicts ruling ${rival.id} by ${rival.author}, so nothing was imported. Withdraw one of them.`;
      throw new RulingConflict(message, [rival, ruling]);
    }
    applyRulings(store, added);
    return added;
  });
}

/** The status that a ruling gives a finding, if it bears on it. */
function statusUnder(ruling: Ruling, { id, comparison, finding }: FindingRow): FindingStatus | undefined {
  if ((ruling.comparison ?? comparison) !== comparison) return undefined;
  if (ruling.kind === "acceptance")
    return ruling.findingId === id && Date.parse(ruling.until) > Date.now() ? "accepted" : undefined;
  return ruling.kind === "decision" && finding.kind === "question" && ruling.dimension === finding.dimension
    ? "ruled"
    : undefined;
}

/** Moves the findings that new rulings bear on, or that those they supersede did, without waiting for a run. */
function applyRulings(store: Store, added: Ruling[]): void {
  const log = approvedRulings(store);
  const live = liveRulings(log);
  const changed = log.filter(({ id }) => added.some((ruling) => ruling.id === id || ruling.supersedes.includes(id)));
  for (const row of listFindings(store)) {
    if (row.status === "fixed" || !changed.some((ruling) => statusUnder(ruling, row))) continue;
    const statuses = live.map((ruling) => statusUnder(ruling, row));
    setFindingStatus(
      store,
      row.id,
      statuses.includes("ruled") ? "ruled" : statuses.includes("accepted") ? "accepted" : "open",
    );
  }
}

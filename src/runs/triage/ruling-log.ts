import { UsageError } from "../../base/usage-error.js";
import type { Config } from "../../config/config.js";
import { findingId } from "../../diagnosis/findings/ids.js";
import { contradicts, liveRulings, overlaps, RulingConflict } from "../../rulings/rulebook.js";
import type { Ruling } from "../../rulings/ruling.js";
import { inTransaction, type Store } from "../../store/database.js";
import { appendRuling, approvedRulings, listRulings, type RulingRow, saveReview } from "../../store/rulings.js";

/** Whether two pins contradict each other depends on a comparison's policy, so its runs decide that. */
const NOTHING_RULED = { cancellation: {}, proration: {} };

/** The rulings that stand and speak to the same thing, which a new one has to supersede. */
export function rivalsOf(log: Ruling[], ruling: Ruling): Ruling[] {
  return liveRulings(log).filter((other) => other.id !== ruling.id && overlaps(ruling, other));
}

function assertUnopposed(store: Store, ruling: Ruling, wayOut: (supersedes: string) => string): void {
  const ignored = rivalsOf(approvedRulings(store), ruling).filter(({ id }) => !ruling.supersedes.includes(id));
  if (ignored.length === 0) return;
  const made = ignored.map(({ id, author, at }) => `${id} (${author}, ${at.slice(0, 10)})`).join(", ");
  throw new RulingConflict(
    `This has already been ruled on: ${made}. To replace that, ${wayOut(`--supersedes ${ignored.map(({ id }) => id).join(" ")}`)}`,
    ignored,
  );
}

/** Where a second person must approve, no way of making a ruling gets round that. */
export const stateOfNew = (config: Config): RulingRow["state"] =>
  config.service.secondApproval ? "proposed" : "approved";

/** Adds a ruling to the log. It is refused unless it supersedes those that stand on the same matter. */
export function recordRuling(store: Store, ruling: Ruling, state: RulingRow["state"] = "approved"): void {
  inTransaction(store, () => {
    assertUnopposed(store, ruling, (supersedes) => `supersede it: ${supersedes}`);
    appendRuling(store, ruling, state);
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
    const wayOut = (supersedes: string) =>
      `turn this proposal down (ledgerdiff approve ${id} --reject) and make the ruling again with ${supersedes}`;
    if (approve) assertUnopposed(store, row.ruling, wayOut);
    saveReview(store, id, {
      state: approve ? "approved" : "rejected",
      reviewedBy: by,
      reviewedAt: new Date().toISOString(),
    });
  });
}

/** Merges another log into this one, all of it or none. Returns the rulings that were new. */
export function importRulings(store: Store, rulings: Ruling[], state: RulingRow["state"] = "approved"): Ruling[] {
  return inTransaction(store, () => {
    const added = rulings.filter((ruling) => appendRuling(store, ruling, state));
    if (state !== "approved") return added;
    const live = liveRulings(approvedRulings(store));
    for (const ruling of added.filter(({ id }) => live.some((other) => other.id === id))) {
      const rival = live.find((other) => ruling.kind !== "pin" && contradicts(ruling, other, NOTHING_RULED));
      if (!rival) continue;
      const message = `Ruling ${ruling.id} by ${ruling.author} contradicts ruling ${rival.id} by ${rival.author}, so nothing was imported. Withdraw one of them.`;
      throw new RulingConflict(message, [rival, ruling]);
    }
    return added;
  });
}

/** Carries the rulings of a comparison over to its new name. An acceptance names a finding, whose id changes with it. */
export function movedRulings(
  log: Ruling[],
  from: string,
  to: string,
  fresh: () => Pick<Ruling, "id" | "at">,
): Ruling[] {
  return liveRulings(log)
    .filter(({ comparison, kind }) => comparison === from && kind !== "acceptance")
    .map((ruling) => {
      const moved = { ...ruling, ...fresh(), comparison: to, supersedes: [ruling.id] };
      if (moved.kind !== "behaviour") return moved;
      const names = Object.keys(moved.chartVersions ?? {});
      const { agent, ...recognition } = moved.recognisedBy;
      const place = agent === undefined ? undefined : names.indexOf(agent);
      return { ...moved, findingId: findingId(to, names, { kind: "unexplained", agent: place, ...recognition }) };
    });
}

import { existsSync } from "node:fs";
import type { Finding } from "../../../checks/finding.js";
import { readPolicyFile } from "../../../config/policy-file.js";
import { isExpired, liveRulings, mergeRulings } from "../../../rulings/rulebook.js";
import type { Ruling } from "../../../rulings/ruling.js";
import { listRulings, type RulingRow } from "../../../store/rulings.js";
import type { Services } from "../../services.js";

export interface LogEntry extends Partial<Pick<RulingRow, "reviewedBy" | "reviewedAt">> {
  ruling: Ruling;
  /** `standing` counts today. A withdrawal that took effect is `done`. */
  standing: "standing" | "expired" | "superseded" | "done" | "proposed" | "rejected";
  /** It is in a policy file and not in the database, so its author's name was not checked by us. */
  fromFile: boolean;
}

/** Every ruling that a run would go by or that was put forward, oldest first. */
export function readLog({ store, config }: Services): LogEntry[] {
  const rows = new Map(listRulings(store).map((row) => [row.id, row]));
  const files = new Set(Object.values(config.comparisons).map(({ policyFile }) => policyFile));
  const filed = [...files].flatMap((path) => (path && existsSync(path) ? readPolicyFile(path) : []));
  const stored = [...rows.values()];
  const counting = mergeRulings(
    stored.filter(({ state }) => state === "approved").map(({ ruling }) => ruling),
    filed,
  );
  const live = new Set(liveRulings(counting).map(({ id }) => id));
  const standingOf = (ruling: Ruling): LogEntry["standing"] => {
    if (!counting.includes(ruling)) return rows.get(ruling.id)?.state === "rejected" ? "rejected" : "proposed";
    if (ruling.kind === "withdrawal") return "done";
    if (!live.has(ruling.id)) return "superseded";
    return isExpired(ruling, Date.now()) ? "expired" : "standing";
  };
  return mergeRulings(
    counting,
    stored.map(({ ruling }) => ruling),
  )
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at))
    .map((ruling) => {
      const { reviewedBy, reviewedAt } = rows.get(ruling.id) ?? {};
      return { ruling, standing: standingOf(ruling), fromFile: !rows.has(ruling.id), reviewedBy, reviewedAt };
    });
}

export const counts = ({ standing }: LogEntry) => standing !== "proposed" && standing !== "rejected";

/** The entries made on this finding, its case or its question in any comparison, and those that withdrew them. */
export function entriesAbout(log: LogEntry[], { id, dimension, example, rulingId }: Finding): LogEntry[] {
  const isAbout = (ruling: Ruling) =>
    ruling.findingId === id ||
    ruling.id === rulingId ||
    (ruling.kind === "decision" && ruling.dimension === dimension) ||
    (ruling.kind === "pin" && ruling.example.case.id === example.case.id);
  const ids = new Set(log.flatMap(({ ruling }) => (isAbout(ruling) ? [ruling.id] : [])));
  return log.filter(({ ruling }) => ids.has(ruling.id) || ruling.supersedes.some((other) => ids.has(other)));
}

import type { Finding } from "../../../checks/finding.js";
import { rulingsIn } from "../../../config/policy-file.js";
import { dimensions } from "../../../policy/dimensions.js";
import { describeCase } from "../../../report/case-wording.js";
import { type LogEntry, logOf } from "../../../report/ruling-view.js";
import type { Ruling } from "../../../rulings/ruling.js";
import type { Store } from "../../../store/database.js";
import { findingRows } from "../../../store/findings.js";
import { listRulings } from "../../../store/rulings.js";
import type { Services } from "../../services.js";

/** Every ruling that a run would go by or that was put forward, oldest first. */
export function readLog({ store, config }: Services): LogEntry[] {
  const files = new Set(Object.values(config.comparisons).map(({ policyFile }) => policyFile));
  const filed = [...files].flatMap(rulingsIn);
  return logOf(listRulings(store), filed).sort((a, b) => Date.parse(a.ruling.at) - Date.parse(b.ruling.at));
}

export const counts = ({ state }: LogEntry) => state !== "proposed" && state !== "rejected";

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

export function whatItIsAbout(store: Store, ruling: Ruling, log: { ruling: Ruling }[]): string {
  if (ruling.kind === "decision") return dimensions[ruling.dimension].question;
  if (ruling.kind === "pin") return describeCase(ruling.example.case);
  if (ruling.kind === "acceptance" || ruling.kind === "behaviour") {
    return findingRows(store, ruling.findingId)[0]?.finding.title ?? "A finding that no run here has seen";
  }
  const withdrawn = log.find((entry) => ruling.supersedes.includes(entry.ruling.id))?.ruling;
  return withdrawn ? whatItIsAbout(store, withdrawn, []) : "An earlier ruling";
}

import { memory } from "../base/memory.js";
import type { FindingKind, FindingStatus, FindingSummary } from "../checks/finding.js";
import { currentSummaries, type Sources } from "../runs/triage/standing.js";
import type { SummaryRow } from "../store/findings.js";
import { cursorNumber, PAGE_ITEMS, type Page, type Paging, pageOf } from "../store/paging.js";

export interface FindingFilter extends Paging {
  comparison?: string;
  /** Any of these. Absent: any but `retired`. */
  statuses?: FindingStatus[];
  kind?: FindingKind;
  agent?: string;
  /** Every word must be in the id, title, detail, dimension, property or trigger. */
  text?: string;
}

const WORDS_MAX = 20;
const URGENCY: FindingStatus[] = ["regressed", "open", "noted", "accepted", "ruled", "fixed", "retired"];

function matching(rows: SummaryRow[], { comparison, kind, agent, text = "" }: FindingFilter): SummaryRow[] {
  const words = (text.toLowerCase().match(/\S+/g) ?? []).slice(0, WORDS_MAX);
  const hasWords = ({ id, title, detail, dimension, property, trigger }: FindingSummary) =>
    words.every((word) =>
      [id, title, detail, dimension, property, trigger].some((field) => field?.toLowerCase().includes(word)),
    );
  return rows.filter(
    ({ finding }) =>
      (comparison ?? finding.comparison) === finding.comparison &&
      (kind ?? finding.kind) === finding.kind &&
      (agent === undefined || finding.agents.includes(agent)) &&
      hasWords(finding),
  );
}

const pages = memory<Page<SummaryRow>>(100);

/** The main branch's findings, the most urgent first; within a status, the newest and then the commonest. */
export function searchFindings(sources: Sources, filter: FindingFilter = {}): Page<SummaryRow> {
  const rows = currentSummaries(sources);
  const { limit = PAGE_ITEMS, cursor = "0", statuses } = filter;
  const offset = cursorNumber(cursor);
  return pages(rows, JSON.stringify(filter), () => {
    const items = matching(rows, filter)
      .filter(({ finding: { status } }) => statuses?.includes(status) ?? status !== "retired")
      .sort(
        (a, b) =>
          URGENCY.indexOf(a.finding.status) - URGENCY.indexOf(b.finding.status) ||
          Date.parse(b.firstSeenAt) - Date.parse(a.firstSeenAt) ||
          b.finding.cases - a.finding.cases ||
          (a.id < b.id ? -1 : 1),
      );
    return pageOf(items.slice(offset, offset + limit + 1), limit, () => offset + limit);
  });
}

/** A status that no finding has is absent. */
export function countFindings(sources: Sources, filter: FindingFilter = {}): Partial<Record<FindingStatus, number>> {
  const counts: Partial<Record<FindingStatus, number>> = {};
  for (const { finding } of matching(currentSummaries(sources), filter))
    counts[finding.status] = (counts[finding.status] ?? 0) + 1;
  return counts;
}

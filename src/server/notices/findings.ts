import type { FindingSummary } from "../../checks/finding.js";
import { approvedRulings } from "../../store/rulings.js";
import { searchFindings } from "../search-findings.js";
import type { Services } from "../services.js";
import type { Notice, Told } from "./notice.js";

const FINDINGS_MAX = 10_000;
const FAILING = ["open", "regressed"];
/** Someone has dealt with it, so it is not new if it fails later. Any other status leaves it to be announced then. */
const SETTLED = ["accepted", "ruled", "fixed"];

const seenKey = (id: string) => `seen ${id}`;
const regressionKey = (id: string) => `regression ${id}`;

/** What is so of a failing finding, with the weightiest first. */
function factsOf({ store }: Services, { id, status, comparison, title, lapsed }: FindingSummary) {
  const facts: { key: string; text: string }[] = [];
  if (status === "regressed") facts.push({ key: regressionKey(id), text: `Regressed in ${comparison}: ${title}` });
  if (lapsed) {
    // By the acceptance, since a finding near its ceiling lapses on some nights and not on others.
    const acceptance = approvedRulings(store).findLast((one) => "ceiling" in one && one.findingId === id);
    const text = `No longer accepted in ${comparison}: ${lapsed} ${title}`;
    facts.push({ key: `lapse ${id} ${acceptance?.id ?? "elsewhere"}`, text });
  }
  facts.push({ key: seenKey(id), text: `New in ${comparison}: ${title}` });
  return facts;
}

/** A finding is new once, regresses once after each fix, and lapses once for each acceptance. */
export function findingNotices(services: Services, told: Told): Notice[] {
  return searchFindings(services, { limit: FINDINGS_MAX }).items.flatMap(({ finding }) => {
    const { id, status } = finding;
    // Version 0.1 kept one such key, for as long as the status that it had announced lasted.
    const toldBefore = FAILING.filter((earlier) => told.delete(`finding ${id} ${earlier}`));
    if (toldBefore.length > 0 || SETTLED.includes(status)) told.add(seenKey(id));
    if (toldBefore.includes("regressed")) told.add(regressionKey(id));
    if (status === "fixed") told.delete(regressionKey(id));
    if (!FAILING.includes(status)) return [];

    const facts = factsOf(services, finding);
    if (toldBefore.includes(status)) for (const { key } of facts) told.add(key);
    const news = facts.find(({ key }) => !told.has(key));
    return news
      ? { keys: facts.map(({ key }) => key), text: news.text, path: `/findings/${encodeURIComponent(id)}` }
      : [];
  });
}

import { UsageError } from "../../../base/usage-error.js";
import { isWholeAmount } from "../../../billing/ledger.js";
import { fromDecimal, toDecimal } from "../../../billing/money.js";
import type { Finding } from "../../../checks/finding.js";
import { overlaps, RulingConflict } from "../../../rulings/rulebook.js";
import type { Ruling } from "../../../rulings/ruling.js";
import { draftRuling } from "../../../runs/triage/rule.js";
import type { Located } from "../../../runs/triage/standing.js";
import { REASON_LENGTH_MAX, type RulingRequest } from "../../rulings.js";
import type { Services } from "../../services.js";
import { entriesAbout, readLog } from "./log.js";

export function reasonIn(form: URLSearchParams): string {
  const reason = (form.get("reason") ?? "").replaceAll("\r\n", "\n").trim();
  if (!reason) throw new UsageError("Give a reason, so that the next reader knows why.");
  if (reason.length > REASON_LENGTH_MAX) throw new UsageError(`Keep the reason to ${REASON_LENGTH_MAX} characters.`);
  return reason;
}

function choiceIn(form: URLSearchParams, { finding, run }: Located, reason: string): RulingRequest {
  const field = (name: string) => form.get(name)?.trim() || undefined;
  const [choice, named = ""] = (form.get("choice") ?? "").split(/:(.*)/s);
  const on = { findingId: finding.id, runId: run?.id, reason };
  const decision = { ...on, kind: "decision", comparison: field("comparison") } as const;
  const money = (name: string) => minorUnitsIn(field(name), finding);
  switch (choice) {
    case "value":
      return { ...decision, value: named };
    case "other":
      return { ...decision, value: field("other") };
    case "roles":
      return { ...decision, values: { cancellation: field("cancellation"), proration: field("proration") } };
    case "pin":
      return { ...on, kind: "pin", agent: named, charge: money(`charge:${named}`) };
    case "accept": {
      const ceiling = {
        rate: shareIn(field("percent"), 100),
        share: shareIn(field("share")),
        amount: wholeIn(field("amount")),
      };
      return { ...on, kind: "acceptance", until: field("until") ?? "", ceiling };
    }
    default:
      throw new UsageError("Choose one of the answers first.");
  }
}

function shareIn(text: string | undefined, percentMax = Number.MAX_SAFE_INTEGER): number | undefined {
  if (text === undefined) return undefined;
  const percent = Number(text.replace(/\s*%$/, ""));
  if (percent > 0 && percent <= percentMax) return percent / 100;
  throw new UsageError(
    `"${text}" is not a percentage. Give a number above 0${percentMax === 100 ? " and up to 100" : ""}, or leave it empty.`,
  );
}

function wholeIn(text: string | undefined): number | undefined {
  if (text === undefined || /^\d{1,15}$/.test(text)) return text === undefined ? undefined : Number(text);
  throw new UsageError(`"${text}" is not a whole number of minor units. Write 2.50 as 250, or leave it empty.`);
}

function minorUnitsIn(text: string | undefined, { example: { case: subject } }: Finding): number | undefined {
  if (text === undefined) return undefined;
  const amount = fromDecimal(text, subject.currencyDecimals);
  if (isWholeAmount(amount)) return amount;
  throw new UsageError(
    `"${text}" is not an amount in ${subject.customer.currency}. Write it as ${toDecimal(2999, subject.currencyDecimals)}.`,
  );
}

function draftOf({ store, config }: Services, request: RulingRequest): Ruling {
  try {
    return draftRuling(store, config, { ...request, author: "preview" });
  } catch (error) {
    // With no rival in the log, the conflict is with the configuration, and its message is written for engineers.
    if (!(error instanceof RulingConflict) || error.standing.length > 1) throw error;
    throw new UsageError(
      "The configuration gives another answer for a comparison that yours would cover. " +
        "Apply yours to a comparison that it leaves open, or have an engineer change it there.",
    );
  }
}

/** What the form asks for. It supersedes the rulings that it overlaps, but only those that the reviewer saw. */
export function requestIn(services: Services, form: URLSearchParams, current: Located, reason: string) {
  const request = choiceIn(form, current, reason);
  const seen = entriesAbout(readLog(services), current.finding).filter(
    ({ ruling, state }) => ["stands", "expired"].includes(state) && form.getAll("seen").includes(ruling.id),
  );
  const draft = draftOf(services, { ...request, supersedes: seen.map(({ ruling }) => ruling.id) });
  const replaced = seen.filter(({ ruling }) => overlaps(draft, ruling));
  const supersedes = replaced.map(({ ruling }) => ruling.id);
  return { request: { ...request, supersedes }, draft: { ...draft, supersedes }, replaced };
}

import { UsageError } from "../../../base/usage-error.js";
import type { Finding } from "../../../checks/finding.js";
import { overlaps, RulingConflict } from "../../../rulings/rulebook.js";
import type { Ruling } from "../../../rulings/ruling.js";
import { draftRuling } from "../../../runs/rule.js";
import { REASON_LENGTH_MAX, type RulingRequest } from "../../rulings.js";
import type { Services } from "../../services.js";
import type { LogEntry } from "./log.js";

export function reasonIn(form: URLSearchParams): string {
  const reason = (form.get("reason") ?? "").replaceAll("\r\n", "\n").trim();
  if (!reason) throw new UsageError("Give a reason, so that the next reader knows why.");
  if (reason.length > REASON_LENGTH_MAX) throw new UsageError(`Keep the reason to ${REASON_LENGTH_MAX} characters.`);
  return reason;
}

function choiceIn(form: URLSearchParams, finding: Finding, reason: string): RulingRequest {
  const field = (name: string) => form.get(name)?.trim() || undefined;
  const [choice, named = ""] = (form.get("choice") ?? "").split(/:(.*)/s);
  const on = { findingId: finding.id, reason };
  const decision = { ...on, kind: "decision", comparison: field("comparison") } as const;
  switch (choice) {
    case "value":
      return { ...decision, value: named };
    case "other":
      return { ...decision, value: field("other") };
    case "roles":
      return { ...decision, values: { cancellation: field("cancellation"), proration: field("proration") } };
    case "pin":
      return { ...on, kind: "pin", agent: named };
    case "accept":
      return { ...on, kind: "acceptance", until: field("until") ?? "", ceiling: ceilingIn(field("percent")) };
    default:
      throw new UsageError("Choose one of the answers first.");
  }
}

function ceilingIn(text: string | undefined): { rate: number } | undefined {
  if (text === undefined) return undefined;
  const percent = Number(text.replace(/\s*%$/, ""));
  if (percent > 0 && percent <= 100) return { rate: percent / 100 };
  throw new UsageError(`"${text}" is not a percentage. Give a number above 0 and up to 100, or leave it empty.`);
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
export function requestIn(
  services: Services,
  form: URLSearchParams,
  finding: Finding,
  history: LogEntry[],
  reason: string,
) {
  const request = choiceIn(form, finding, reason);
  const seen = history.filter(
    ({ ruling, standing }) => ["standing", "expired"].includes(standing) && form.getAll("seen").includes(ruling.id),
  );
  const draft = draftOf(services, { ...request, supersedes: seen.map(({ ruling }) => ruling.id) });
  const replaced = seen.filter(({ ruling }) => overlaps(draft, ruling));
  const supersedes = replaced.map(({ ruling }) => ruling.id);
  return { request: { ...request, supersedes }, draft: { ...draft, supersedes }, replaced };
}

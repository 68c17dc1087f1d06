import { type Role, roles } from "../../../cases/request.js";
import { answerText, type Dimension, dimensions } from "../../../policy/dimensions.js";
import { describeCase } from "../../../report/case-wording.js";
import { formatDate, roleNames } from "../../../report/html/format.js";
import { capitalised, describeCeiling, describePin } from "../../../report/wording.js";
import type { Ruling } from "../../../rulings/ruling.js";
import type { Store } from "../../../store/database.js";
import { findingRows } from "../../../store/findings.js";

/** One sentence if both roles have one answer, and otherwise one for each role that has one. */
export function describeValues(dimension: Dimension, values: Partial<Record<Role, string>>): string[] {
  const { cancellation, proration } = values;
  if (cancellation && cancellation === proration) return [`${capitalised(answerText(dimension, cancellation))}.`];
  return roles.flatMap((role) => {
    const value = values[role];
    return value ? [`For ${roleNames[role]}: ${answerText(dimension, value)}.`] : [];
  });
}

/** What the ruling says, for someone who has its subject in front of them. */
export function whatItSays(ruling: Ruling): string {
  switch (ruling.kind) {
    case "decision":
      return describeValues(ruling.dimension, ruling.values).join(" ");
    case "acceptance":
      return `Accepted until ${formatDate(ruling.until)}, ${describeCeiling(ruling.ceiling)}.`;
    case "behaviour":
      return ruling.intended ? `It is intended, as a house rule, ${describeCeiling(ruling.ceiling)}.` : "It is wrong.";
    case "pin":
      return describePin(ruling);
    case "withdrawal":
      return "The earlier ruling is withdrawn.";
  }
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

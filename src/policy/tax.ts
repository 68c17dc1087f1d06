import { commonDivisor } from "../base/common-divisor.js";
import type { Editor } from "./edits/editor.js";
import { roundingOf } from "./signed-rounding.js";
import type { Terms } from "./terms.js";
import type { Working } from "./working.js";

type Taxed = Record<"credit" | "charge" | "tax", number>;

/** A tax rate in whole parts. */
function rateOf({ percent }: { percent: number }): [rate: number, per: number] {
  const per = Number.isInteger(percent) ? 100 : 1e6;
  return [Math.round((percent * per) / 100), per];
}

export function untaxedShare(tax: { percent: number }): [number, number] {
  const [rate, per] = rateOf(tax);
  const common = commonDivisor([rate, per]);
  return [per / common, (per + rate) / common];
}

export function applyTax(
  working: Working,
  tax: Terms["source"]["tax"],
  amounts: Taxed,
  editors: Editor[] | undefined,
): void {
  const method = working.policy.tax;
  if (method === "none") return;
  const [ofCredit, ofCharge] = [editors?.[0], editors?.at(-1)];
  const taxOf = (editor: Editor | undefined) => {
    const given = editor ? editor.terms.source.tax : tax;
    return given?.inclusive && (editor?.policy.tax ?? method) === "out-first" ? { ...given, inclusive: false } : given;
  };
  // An answer that edits give in every line is the agent's for its tax too, as it would be in a policy.
  const way = () =>
    ofCredit && ofCredit.policy.rounding === ofCharge?.policy.rounding
      ? ofCredit.policy.rounding
      : working.policy.rounding;
  const taxOn = (what: string, amount: number, editor: Editor | undefined) => {
    const { percent = 0, inclusive = false } = taxOf(editor) ?? {};
    const [rate, per] = rateOf({ percent });
    const of = inclusive && !editor?.habits.taxesGross ? per + rate : per;
    return amount && working.round(what, amount, 1, rate, of, roundingOf(way()));
  };
  if (method === "net" && !tax?.inclusive && taxOf(ofCredit)?.percent === taxOf(ofCharge)?.percent) {
    amounts.tax = taxOn("Tax on the difference", amounts.charge - amounts.credit, ofCredit);
    return;
  }
  const onCredit = taxOn("Tax on the credit", amounts.credit, ofCredit);
  const onCharge = taxOn("Tax on the charge", amounts.charge, ofCharge);
  amounts.tax = (editors?.[1]?.figure("tax", onCharge) ?? onCharge) - (ofCredit?.figure("tax", onCredit) ?? onCredit);
  if (taxOf(ofCredit)?.inclusive)
    amounts.credit = working.note("Without its tax the credit is", amounts.credit - onCredit);
  if (taxOf(ofCharge)?.inclusive) amounts.charge -= onCharge;
}

import type { Policy } from "../policy/dimensions.js";
import { type Closeness, sameAmounts, sameRest } from "../policy/match.js";
import type { Answer, Departure } from "./answer.js";
import { breakage } from "./breakage.js";
import type { Mismatches } from "./mismatches.js";
import { ALL_AMOUNTS, CREDIT, gapIn, leadScope, type Scope } from "./scope.js";
import { waysOfAccounts } from "./ways.js";

// One agent, one answer and no peer: the check behind violations, a provider's score and a comparison of one agent.

const isMiss = ({ expected }: Answer, closeness: Closeness) =>
  closeness === "miss" || (closeness === "slip" && expected.fit.slips === "no");

/** The amounts of an answer that can be trusted. */
export const scopeOf = ({ shows }: Answer) => (shows === "credit" ? CREDIT : ALL_AMOUNTS);

/** How closely an agent kept to its yardstick, its edits aside. Without one, it can't have. */
export function closeness(answer: Answer, scope: Scope = scopeOf(answer)): Closeness {
  if (answer.made) return "exact";
  const { credit = "miss", rest = "miss" } = answer.match ?? {};
  const isLead = scope === CREDIT || scope === leadScope(answer.shows);
  const worst = isLead || credit === "miss" || rest === "exact" ? credit : rest;
  return isMiss(answer, worst) ? "miss" : worst;
}

export function departureOf(answer: Answer): Departure | undefined {
  const { match, observed: given, expected } = answer;
  const restIsUnknown = answer.shows === "credit";
  if (!match || answer.made || (match.credit === "exact" && match.rest === "exact" && !restIsUnknown)) return undefined;
  const due = match.expected;
  let inCredit = isMiss(answer, match.credit) && due.credit !== given.credit;
  let inRest = isMiss(answer, match.rest) && !sameRest(due, given);
  if (restIsUnknown) {
    const excused = breakage(answer);
    inCredit &&= Math.abs(given.credit - due.credit) > excused;
    inRest = Math.abs(given.charge - due.charge) > excused + 1;
  }
  if (!inCredit && !inRest) return undefined;
  const isAsRuled = expected.breaks.length > 0 && sameAmounts(answer.under(expected.target as Policy), given);
  return isAsRuled && !restIsUnknown ? undefined : { due, given, inCredit, inRest };
}

/** Names the rulings that an answer breaks by the accounts that it uses. */
export function checkRuledAccounts(answer: Answer, mismatches: Mismatches): void {
  const { ruledLayout, ruled, fit, place } = answer.expected;
  if (ruledLayout.length === 0 || answer.stated || (answer.shows === "credit" && breakage(answer) > 0)) return;
  const shown = answer.layout;
  for (const dimension of ruledLayout) {
    if (shown[dimension] === undefined || shown[dimension] === ruled[dimension]) continue;
    const unusual = shown[dimension] === fit.layout[dimension] ? undefined : shown[dimension];
    mismatches.ruling(place, dimension, { gap: 0, answer: unusual, ways: waysOfAccounts(answer) });
  }
}

/** Names the rulings that an answer breaks by keeping to the agent's own policy. */
export function checkRuledAmounts(answer: Answer, mismatches: Mismatches): void {
  const { policy, target, ruled, ruledAmounts, breaks, houseRule, place } = answer.expected;
  if (!policy || ruledAmounts.length === 0 || closeness(answer, CREDIT) === "miss") return;
  // A charge that departs must not hide a credit that breaks a ruling.
  const scope = closeness(answer) === "miss" ? leadScope(answer.shows) : scopeOf(answer);
  if (answer.made && scope.same(answer.observed, answer.under(target as Policy, answer.made))) return;
  const { due: own } = answer;
  const observed = answer.made ? own : answer.observed;
  const right = breaks.length > 0 ? answer.under(target as Policy) : own;
  if (scope.same(observed, right)) return;
  if (scope.same(own, right)) {
    if (ruled.rounding) mismatches.slip(place, gapIn(scope, observed, right), houseRule);
    return;
  }
  const alone = breaks.flatMap(({ dimension, policies }) => {
    const [mended, broken] = [answer.under(policies[0]), answer.under(policies[1])];
    if (!scope.same(mended, own)) return { dimension, gap: gapIn(scope, own, mended) };
    return scope.same(broken, right) ? [] : { dimension, gap: gapIn(scope, broken, right) };
  });
  const together = () =>
    (mismatches.hasDiverged ? [] : breaks).map(({ dimension }) => ({ dimension, gap: gapIn(scope, own, right) }));
  for (const { dimension, gap } of alone.length > 0 ? alone : together()) mismatches.ruling(place, dimension, { gap });
}

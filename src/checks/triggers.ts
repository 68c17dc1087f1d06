import type { Case } from "../cases/case.js";
import type { Condition } from "../observations/finding.js";
import { type Span, termsOf } from "../policy/terms.js";
import { conditionHolds, conditionsOn } from "./conditions.js";

export interface Dated {
  case: Case;
  span: Span;
}

export const dated = (subject: Case): Dated => ({ case: subject, span: termsOf(subject).span });

export function allHold(conditions: Condition[], { case: subject, span }: Dated): boolean {
  return conditions.every((condition) => conditionHolds(condition, subject, span));
}

const CONDITIONS_MAX = 3;
/** Some two hundred conditions are tried, so one of them fits by luck unless the odds are longer than this. */
const CHANCE_MAX = 1e-4;

interface Rule {
  conditions: Condition[];
  failing: Dated[];
  passing: Dated[];
}

const precision = (rule: Rule) => rule.failing.length / (rule.failing.length + rule.passing.length);

function narrowed({ conditions, failing, passing }: Rule, condition: Condition): Rule {
  const holds = (one: Dated) => conditionHolds(condition, one.case, one.span);
  return { conditions: [...conditions, condition], failing: failing.filter(holds), passing: passing.filter(holds) };
}

const surprise = (...counts: number[]) => {
  const sum = counts.reduce((total, count) => total + count);
  return counts.reduce((total, count) => total - (count && count * Math.log(count / sum)), 0);
};

/** The logarithm of how likely such a split is if the added condition has nothing to do with the fault: a G-test. */
function logChance(wider: Rule, rule: Rule): number {
  const [failing, passing] = [wider.failing.length, wider.passing.length];
  const [failingIn, passingIn] = [rule.failing.length, rule.passing.length];
  if (failingIn * passing <= passingIn * failing) return 0;
  return (
    surprise(failingIn, passingIn) + surprise(failing - failingIn, passing - passingIn) - surprise(failing, passing)
  );
}

/** Adds conditions while each is beyond chance. With `keepAll`, only those that every failing case meets. */
function grow(start: Rule, candidates: Condition[], keepAll: boolean): Rule {
  let rule = start;
  while (rule.conditions.length < CONDITIONS_MAX) {
    const wider = rule;
    const isFirst = wider.conditions.length === 0;
    // A fault often has no effect on some cases that meet its trigger; carving those out would only obscure it.
    if (!isFirst && precision(wider) > 0.8) break;
    let best = Math.log(CHANCE_MAX);
    for (const condition of candidates) {
      const next = narrowed(wider, condition);
      if ((keepAll || !isFirst) && next.failing.length < wider.failing.length) continue;
      if (next.failing.length < 3 || next.passing.length > wider.passing.length * 0.7) continue;
      const chance = logChance(wider, next);
      if (chance < best) [rule, best] = [next, chance];
    }
    if (rule === wider) break;
  }
  return { ...rule, conditions: candidates.filter((condition) => rule.conditions.includes(condition)) };
}

/**
 * What the failing cases share and the passing ones mostly lack. Two faults that have nothing in common give two
 * triggers; failures with no pattern give none.
 */
export function findTriggers(failing: Dated[], passing: Dated[], isRare: boolean): Condition[][] {
  const candidates = conditionsOn(failing);
  const whole = grow({ conditions: [], failing, passing }, candidates, true);
  const shared = whole.conditions.length > 0 ? [whole.conditions] : [];
  if (shared.length > 0 && precision(whole) >= 0.5) return shared;

  const parts: Rule[] = [];
  let left = failing;
  while (left.length > 0 && parts.length < 3) {
    const part = grow({ conditions: [], failing: left, passing }, candidates, false);
    if (part.conditions.length === 0 || precision(part) < 0.6) break;
    parts.push(part);
    left = left.filter((one) => !part.failing.includes(one));
  }
  // Parts that leave much unexplained are pieces of one fault whose trigger we have no words for, unless they stand
  // out sharply from a rare background of slips.
  const isSharp = (part: Rule) => isRare && shared.length === 0 && precision(part) >= 0.9 && part.failing.length >= 16;
  const kept = left.length <= failing.length / 8 ? parts : parts.filter(isSharp);
  return kept.length > 0 ? kept.map(({ conditions }) => conditions) : shared;
}

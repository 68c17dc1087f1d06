import { ANY_FIELD } from "../../checks/cause.js";
import type { Explainer } from "./explainer.js";

const FIRST_SIGHTINGS_MAX = 6;

/** New fields of the entries that keep turning up are one field, whose name is made from the case. */
export const fleetingFields = {
  review(diagnosis) {
    const named = [...diagnosis.state.tally.causes.values()].flatMap(({ cause, cases, rows }) => {
      const name = cause.kind === "unexplained" && cause.subject.match(/^field:(.*)/s)?.[1];
      return typeof name === "string" && name !== ANY_FIELD ? { name, cases, first: rows[0]?.caseNumber } : [];
    });
    // Fields that are always there come together, and not one after another.
    const firsts = new Set(named.map(({ first }) => first));
    if (firsts.size <= FIRST_SIGHTINGS_MAX || diagnosis.expectations.fleetingFields) return diagnosis;
    const commonest = named.reduce((most, { cases }) => Math.max(most, cases), 0);
    const steady = named.filter(({ cases }) => cases > 1 && cases === commonest);
    const isPeak = named.every((field) => steady.includes(field) || field.cases * 3 < commonest);
    return diagnosis.learn({ fleetingFields: { but: isPeak ? steady.map(({ name }) => name).sort() : [] } });
  },
} satisfies Explainer;

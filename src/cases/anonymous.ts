import { digest } from "../base/digest.js";
import type { Case } from "./case.js";

const ANONYMOUS = "anonymous";
const GENERATED = "cus_1";
/** A shorter id can't be told from an amount or a word, and is replaced only where it stands alone. */
const SEARCHED_LENGTH_MIN = 5;

/** Where an agent's own words are. Elsewhere, an id such as "Upgrade" in other letters is more likely a word of ours. */
const QUOTING_KEY = /memo|description|message|detail|failure|stderr|text|content/i;

/** An id that follows from the content, so that the same small case has the same id in every run. */
export const withOwnId = (subject: Case): Case => ({ ...subject, id: `c_${digest({ ...subject, id: "" }, 8)}` });

export const isGenerated = ({ id, customer }: Case) => customer.id === GENERATED && id.startsWith("c_");

/** Whether the case has ids of the user's own. */
export const namesCustomer = (subject: Case) => !isGenerated(subject) && subject.customer.id !== ANONYMOUS;

/** The same figures and plans, as nobody's. */
export function anonymous(subject: Case): Case {
  return namesCustomer(subject) ? withOwnId({ ...subject, customer: { ...subject.customer, id: ANONYMOUS } }) : subject;
}

/** A copy of some data with each of these cases made anonymous, and their ids taken out of whatever text quotes them. */
export function withoutIds<T>(data: T, cases: Case[]): T {
  const real = cases.filter(namesCustomer);
  if (real.length === 0) return data;
  const ids = real
    .flatMap(({ id, customer }) => [id, id.replace(/#\d+$/, ""), customer.id])
    .sort((a, b) => b.length - a.length);
  const patterns = (inAnyCase: (id: string) => boolean) =>
    ids
      .filter((id) => id.length >= SEARCHED_LENGTH_MIN)
      .map((id) => new RegExp(id.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), inAnyCase(id) ? "giu" : "gu"));
  const [inQuotes, elsewhere] = [patterns(() => true), patterns((id) => !/^[a-z]+$/i.test(id))];
  const scrub = (text: string, key = "") =>
    (QUOTING_KEY.test(key) ? inQuotes : elsewhere).reduce((rest, id) => rest.replace(id, ANONYMOUS), text);
  const copy = (value: unknown, key: string): unknown => {
    if (real.includes(value as Case)) return anonymous(value as Case);
    if (typeof value === "string")
      return /id$|customer|subscription/i.test(key) && ids.includes(value) ? ANONYMOUS : scrub(value, key);
    if (Array.isArray(value)) return value.map((item) => copy(item, key));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [scrub(name), copy(item, name)]));
  };
  return copy(data, "") as T;
}

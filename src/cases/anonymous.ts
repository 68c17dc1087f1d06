import { digest } from "../base/digest.js";
import type { Case } from "./case.js";

const ANONYMOUS = "anonymous";
/** Stands in a copy for the metadata, so that the copy is never taken for a whole case. */
const WITHHELD = "withheld";
const GENERATED = "cus_1";
/** A shorter id can't be told from an amount or a word, and is replaced only where it stands alone. */
const SEARCHED_LENGTH_MIN = 5;
/** No id is longer, and a much longer pattern would be refused. */
const SEARCHED_LENGTH_MAX = 1000;

/** Where an agent's own words are. Elsewhere, an id such as "Upgrade" in other letters is more likely a word of ours. */
const QUOTING_KEY = /memo|description|message|detail|failure|stderr|text|content/i;

/** An id that follows from the content, so that the same small case has the same id in every run. */
export const withOwnId = (subject: Case): Case => ({ ...subject, id: `c_${digest({ ...subject, id: "" }, 8)}` });

export const hasMetadata = (subject: Case) => subject.metadata !== undefined;

export const isGenerated = (c: Case) => c.customer.id === GENERATED && c.id.startsWith("c_") && !hasMetadata(c);

/** Whether the case has ids or metadata of the user's own. */
export const namesCustomer = (c: Case) => hasMetadata(c) || (!isGenerated(c) && c.customer.id !== ANONYMOUS);

/** The same figures and plans, as nobody's. Where metadata is withheld, the copy can be shown but not replayed. */
export function anonymous(subject: Case): Case {
  if (!namesCustomer(subject)) return subject;
  const customer = { ...subject.customer, id: ANONYMOUS };
  return withOwnId({ ...subject, customer, ...(hasMetadata(subject) && { metadata: WITHHELD }) });
}

/** The values in some metadata that can be recognised where an agent quotes them. */
export function quotableIn(metadata: unknown): string[] {
  if (typeof metadata === "object") return Object.values(metadata ?? {}).flatMap(quotableIn);
  const text = typeof metadata === "string" || typeof metadata === "number" ? String(metadata) : "";
  return text.length >= SEARCHED_LENGTH_MIN && text !== WITHHELD ? [text] : [];
}

/** Agents whose every case has metadata may fail without it, so a generated case borrows that of one of those. */
export function withBorrowedMetadata(subject: Case, lenders: { case: Case }[]): Case {
  if (lenders.length === 0 || !lenders.every((one) => hasMetadata(one.case)) || !isGenerated(subject)) return subject;
  const place = Number.parseInt(digest(subject.id, 8), 16) % lenders.length;
  return { ...subject, metadata: lenders[place]?.case.metadata };
}

/** A copy of some data with each of these cases made anonymous, and their ids and metadata taken out of any quotation. */
export function withoutIds<T>(data: T, cases: Case[]): T {
  const real = cases.filter(namesCustomer);
  if (real.length === 0) return data;
  const ids = real.flatMap(({ id, customer }) => [id, id.replace(/#\d+$/, ""), customer.id]);
  const patterns = (texts: string[], inAnyCase: (id: string) => boolean) =>
    texts
      .filter((id) => id.length >= SEARCHED_LENGTH_MIN)
      .sort((a, b) => b.length - a.length)
      .map(
        (id) =>
          new RegExp(
            id.slice(0, SEARCHED_LENGTH_MAX).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"),
            inAnyCase(id) ? "giu" : "gu",
          ),
      );
  const inQuotes = patterns([...ids, ...new Set(real.flatMap(({ metadata }) => quotableIn(metadata)))], () => true);
  const elsewhere = patterns(ids, (id) => !/^[a-z]+$/i.test(id));
  const scrub = (text: string, key = "") =>
    (QUOTING_KEY.test(key) ? inQuotes : elsewhere).reduce((rest, id) => rest.replace(id, ANONYMOUS), text);
  const copy = (value: unknown, key: string): unknown => {
    if (real.includes(value as Case)) return anonymous(value as Case);
    // A model's transcript holds the whole request.
    if ((key === "transcript" || key === "metadata") && real.some(hasMetadata)) return undefined;
    if (typeof value === "string")
      return /id$|customer|subscription/i.test(key) && ids.includes(value) ? ANONYMOUS : scrub(value, key);
    if (Array.isArray(value)) return value.map((item) => copy(item, key));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [scrub(name), copy(item, name)]));
  };
  return copy(data, "") as T;
}

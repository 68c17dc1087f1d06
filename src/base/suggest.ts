import editsBetween from "damerau-levenshtein";

/** A name without its case, spaces and punctuation. */
export const squash = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** The name that was most likely meant, if one is close. */
export function nearestName(typed: string, names: readonly string[]): string | undefined {
  const word = squash(typed).slice(0, 60);
  let nearest: string | undefined;
  let fewest = Math.floor(word.length / 4) + 1;
  for (const name of names) {
    const edits = editsBetween(word, squash(name)).steps;
    if (edits < fewest) [nearest, fewest] = [name, edits];
  }
  return nearest ?? names.find((name) => word.length >= 4 && squash(name).startsWith(word));
}

/** The way out of a wrong name, as a sentence. */
export function suggest(typed: unknown, names: readonly string[]): string {
  const nearest = typeof typed === "string" && nearestName(typed, names);
  if (nearest) return `Did you mean "${nearest}"?`;
  return names.length > 0 ? `Use one of: ${names.join(", ")}.` : "Remove it.";
}

const QUOTE_LENGTH_MAX = 60;

/** A user's value as a message shows it: short, on one line, and with no control characters. */
export function quote(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "function") return "a function";
  if (typeof value === "object" && value !== null) return "an object";
  if (typeof value !== "string") return String(value);
  return JSON.stringify(value.length > QUOTE_LENGTH_MAX ? `${value.slice(0, QUOTE_LENGTH_MAX)}…` : value);
}

// Controls, lone surrogates, the non-characters that XML forbids, and the marks that reorder text on screen.
const UNPRINTABLE = /(?![\t\n]|\r\n)[\p{Cc}\p{Cs}\ufffe\uffff\u202a-\u202e\u2066-\u2069]/gu;

/**
 * The same lines, in which nothing can act on a terminal or break a file: an escape character reads `\u001b`. That is
 * also how JSON and JavaScript spell it, so their values are unchanged.
 */
export function visible(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** JSON for a file or a terminal. `JSON.stringify` alone leaves the controls from U+007F to U+009F as they are. */
export const formatJson = (value: unknown) => `${visible(JSON.stringify(value, null, 2))}\n`;

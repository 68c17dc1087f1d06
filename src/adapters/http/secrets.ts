/** A shorter value, such as "none" or "eu", is no secret, and hiding it would garble replies. */
const SECRET_CHARS_MIN = 8;

/** Without the credentials and query, which may be secret. */
export const shownAddress = ({ origin, pathname }: URL) => origin + pathname;

/** Returns a function that takes these secrets out of a server's reply. */
export function hiding(secrets: string[], mask: string): (text: string) => string {
  const patterns = secrets
    .filter((secret) => secret.length >= SECRET_CHARS_MIN)
    .sort((a, b) => b.length - a.length)
    .map((secret) => secret.replace(/\W/g, spellings));
  if (patterns.length === 0) return (text) => text;
  const pattern = new RegExp(patterns.join("|"), "gi");
  return (text) => text.replace(pattern, mask);
}

/** Servers escape punctuation as they repeat it: PHP writes "\/", .NET "\u002B", and an address has "%3D". */
function spellings(character: string): string {
  const code = character.charCodeAt(0).toString(16).padStart(4, "0");
  return String.raw`(?:\\?\u${code}|\\u${code}|%${code.slice(2)})`;
}

import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import { memory } from "../../base/memory.js";

/** How far "5 minutes ago" may lag. */
const FRESH_MS = 10_000;

const parts = memory<{ html: string; untilMs: number }>(50);

/** Caches a part of a page that is the same for every visitor, for as long as `subject` is the same object. */
export function drawnOnce(subject: object, name: string, draw: () => Child) {
  const part = parts(subject, name, () => ({ html: "", untilMs: 0 }));
  if (part.untilMs < Date.now()) Object.assign(part, { html: String(draw()), untilMs: Date.now() + FRESH_MS });
  return raw(part.html);
}

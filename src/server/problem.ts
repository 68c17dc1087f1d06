import { STATUS_CODES } from "node:http";
import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { UsageError } from "../base/usage-error.js";
import { DISK_FULL, isDiskFull } from "../store/disk-full.js";

/** A refusal whose message is meant for the caller. */
export const refusal = (status: ContentfulStatusCode, message: string) => new HTTPException(status, { message });

export interface Problem {
  status: ContentfulStatusCode;
  title: string;
  detail: string;
}

/** What the caller is told of an error. The text of an unexpected one goes to the log alone. */
export function problemOf(error: Error): Problem {
  const [status, detail] = classify(error);
  return { status, title: STATUS_CODES[status] ?? "Error", detail };
}

function classify(error: Error): [ContentfulStatusCode, string] {
  if (error instanceof HTTPException) return [error.status, error.message];
  if (error.name === "RulingConflict") return [409, error.message];
  if (isDiskFull(error)) return [507, DISK_FULL];
  if (error instanceof UsageError) return [400, error.message];
  return [500, "The service failed on this request. Its log has the cause."];
}

/** As RFC 9457 lays it out. */
export function problemResponse(c: Context, problem: Problem): Response {
  if (problem.status === 401) c.header("WWW-Authenticate", "Bearer");
  if (problem.status === 429) c.header("Retry-After", "30");
  const body = JSON.stringify({ type: "about:blank", ...problem });
  return c.body(body, problem.status, { "Content-Type": "application/problem+json" });
}

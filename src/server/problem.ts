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
  detail: string;
}

/** What the caller is told of an error. The text of an unexpected one goes to the log alone. */
export function problemOf(error: Error): Problem {
  if (error instanceof HTTPException) return { status: error.status, detail: error.message };
  if (error.name === "RulingConflict") return { status: 409, detail: error.message };
  if (isDiskFull(error)) return { status: 507, detail: DISK_FULL };
  if (error instanceof UsageError) return { status: 400, detail: error.message };
  return { status: 500, detail: "The service failed on this request. Its log has the cause." };
}

/** As RFC 9457 lays it out. */
export function problemResponse(error: Error, c: Context): Response {
  const { status, detail } = problemOf(error);
  if (status === 401) c.header("WWW-Authenticate", "Bearer");
  if (status === 429) c.header("Retry-After", "30");
  const body = JSON.stringify({ type: "about:blank", status, title: STATUS_CODES[status] ?? "Error", detail });
  return c.body(body, status, { "Content-Type": "application/problem+json" });
}

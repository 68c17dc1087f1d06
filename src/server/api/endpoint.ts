import type { RouteConfig } from "@hono/zod-openapi";
import type { Context } from "hono";
import * as z from "zod";
import { parseJson } from "../../base/json-file.js";
import { parseWith } from "../../config/parse.js";
import type { AccessRole } from "../../store/service-schema.js";
import { checkStillHasAccess } from "../access/guard.js";
import { type AppEnv, type Principal, principalWith, type Services } from "../services.js";

interface Definition<Query, Body> {
  summary: string;
  query?: z.ZodObject & z.ZodType<Query>;
  headers?: z.ZodObject;
  body?: z.ZodType<Body>;
  /** The media type of a body that is a file, which the handler reads for itself. */
  upload?: string;
  status?: 201 | 202;
  /** The schema of a JSON reply, or the media type of any other. */
  reply: z.ZodType | string;
  /** Returns a `Response`, or what to send as JSON. */
  handle(request: {
    services: Services;
    c: Context<AppEnv>;
    principal: Principal;
    id: string;
    query: Query;
    body: Body;
  }): unknown;
}

/** The route, its access check, its validation and its OpenAPI entry all come from this one definition. */
export interface Endpoint extends Definition<unknown, unknown> {
  method: "get" | "post";
  /** As OpenAPI writes it. `{id}` is the only parameter. */
  path: string;
  role: AccessRole;
}

export function get<Query>(path: string, definition: Definition<Query, unknown>): Endpoint {
  return { method: "get", path, role: "read", ...definition };
}

export function post<Query, Body>(path: string, role: AccessRole, definition: Definition<Query, Body>): Endpoint {
  return { method: "post", path, role, ...definition };
}

const nothing = z.strictObject({});

/** Whatever its Content-Type, since curl's default is not JSON. */
async function readJson(c: Context): Promise<unknown> {
  const text = await c.req.text();
  return text.trim() ? parseJson(text, "The body") : {};
}

export async function answer(services: Services, definition: Endpoint, c: Context<AppEnv>): Promise<Response> {
  const principal = principalWith(c, definition.role);
  const query = parseWith(definition.query ?? nothing, c.req.query(), "The query");
  const hasJson = definition.method === "post" && !definition.upload;
  const body = hasJson ? parseWith(definition.body ?? nothing, await readJson(c), "The body") : undefined;
  // A body can take minutes to arrive.
  if (hasJson) checkStillHasAccess(services, c);
  const reply = await definition.handle({ services, c, principal, id: c.req.param("id") ?? "", query, body });
  return reply instanceof Response ? reply : c.json(reply, definition.status ?? 200);
}

const problem = z
  .object({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() })
  .meta({ id: "Problem" });

const contentOf = (form: z.ZodType | string) =>
  typeof form === "string" ? { [form]: { schema: z.string() } } : { "application/json": { schema: form } };

export function describe({ method, path, role, summary, query, headers, ...forms }: Endpoint): RouteConfig {
  const sent = forms.upload ?? forms.body;
  const params = path.includes("{id}") ? z.object({ id: z.string() }) : undefined;
  return {
    method,
    path,
    summary,
    description: `Needs the role "${role}".`,
    security: [{ token: [] }],
    request: { params, query, headers, body: sent ? { content: contentOf(sent) } : undefined },
    responses: {
      [forms.status ?? 200]: { description: summary, content: contentOf(forms.reply) },
      default: { description: "A refusal or a failure", content: { "application/problem+json": { schema: problem } } },
    },
  };
}

export const wholeNumber = z.coerce.number().int().min(0);
export const paging = { limit: wholeNumber.min(1).max(500).optional(), cursor: z.string().optional() };
export const pageOf = (item: z.ZodType) =>
  z.object({ items: z.array(item), next: z.string().nullable().describe("The next page's cursor.") });

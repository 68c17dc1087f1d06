import { OpenAPIHono } from "@hono/zod-openapi";
import * as z from "zod";
import { packageVersion } from "../../package-path.js";
import { refusal } from "../problem.js";
import { scheduleStates } from "../schedules.js";
import { type AppEnv, principalWith, type Services } from "../services.js";
import { answer, describe, type Endpoint, get } from "./endpoint.js";
import { findingEndpoints } from "./findings.js";
import { rulingEndpoints } from "./rulings.js";
import { runEndpoints } from "./runs.js";
import { uploadEndpoints } from "./uploads.js";

const schedules = get("/api/schedules", {
  summary: "List the schedules, with each one's last run and next time",
  reply: z.object({
    items: z.array(z.looseObject({ name: z.string(), nextAt: z.string(), runId: z.string().nullable() })),
  }),
  handle: ({ services }) => ({ items: scheduleStates(services) }),
});

const endpoints: Endpoint[] = [...runEndpoints, ...uploadEndpoints, ...findingEndpoints, ...rulingEndpoints, schedules];

export function apiRoutes(services: Services): OpenAPIHono<AppEnv> {
  const api = new OpenAPIHono<AppEnv>();
  for (const definition of endpoints) {
    api.openAPIRegistry.registerPath(describe(definition));
    api.on(definition.method, definition.path.replace("{id}", ":id"), (c) => answer(services, definition, c));
  }
  api.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  const version = packageVersion();
  let document: object | undefined;
  api.get("/api/openapi.json", (c) => {
    principalWith(c, "read");
    document ??= api.getOpenAPI31Document({ openapi: "3.1.0", info: { title: "ledgerdiff", version } });
    return c.json(document);
  });
  api.all("/api/*", (c) => {
    principalWith(c, "read");
    throw refusal(404, `There is no ${c.req.method} ${c.req.path}. /api/openapi.json lists what there is.`);
  });
  return api;
}

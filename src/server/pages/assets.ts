import { createHash } from "node:crypto";
import { Hono } from "hono";
import { stylesheet } from "../../report/html/stylesheet.js";
import { appScript } from "./script.js";

/** Named for its content, so that browsers can keep it for ever. */
function asset(text: string, extension: string, type: string) {
  const hash = createHash("sha256").update(text).digest("hex").slice(0, 12);
  return { path: `/assets/app-${hash}.${extension}`, text, type: `${type}; charset=utf-8` };
}

export const assets = {
  style: asset(stylesheet, "css", "text/css"),
  script: asset(appScript, "js", "text/javascript"),
};

export function assetRoutes(): Hono {
  const app = new Hono();
  for (const { path, text, type } of Object.values(assets)) {
    app.get(path, (c) => c.body(text, 200, { "Content-Type": type, "Cache-Control": "max-age=31536000, immutable" }));
  }
  return app;
}

import { createHash } from "node:crypto";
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

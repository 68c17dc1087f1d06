import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** A file of this package. It is found from here, since this module is one folder deep both as source and as built. */
export const packagePath = (relative: string) => fileURLToPath(new URL(`../${relative}`, import.meta.url));

/** Where the code that is running was loaded from. */
export const codeFolder = new URL(".", import.meta.url).pathname;

export const packageVersion = (): string => JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version;

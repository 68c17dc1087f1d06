import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const root = fileURLToPath(new URL("..", import.meta.url));
const layers =
  `base billing cases policy world checks rulings diagnosis store adapters vendors config providers runs exchange
   report server library cli`.split(/\s+/);
const pure = layers.slice(1, layers.indexOf("store"));

function sources(folder) {
  return readdirSync(join(root, folder), { recursive: true })
    .filter((name) => /\.(tsx?|mjs)$/.test(name))
    .map((name) => {
      const path = join(folder, name).replaceAll(sep, "/");
      const text = readFileSync(join(root, path), "utf8");
      const statements = /^(?:import|export) [^;"`]*?from "([^"]+)";|\bimport\("([^"]+)"\)/gm;
      return { path, text, imports: [...text.matchAll(statements)].map((match) => match[1] ?? match[2]) };
    });
}

const layerOf = (path) => {
  if (path.startsWith("src/package-path.")) return "base";
  return path.split("/").length > 2 ? path.split("/")[1] : "library";
};
const target = (file, specifier) => relative(root, join(root, dirname(file.path), specifier)).replaceAll(sep, "/");
const offences = (files, isWrong) =>
  files.flatMap((file) =>
    file.imports.filter((specifier) => isWrong(file, specifier)).map((specifier) => `${file.path}: ${specifier}`),
  );
const src = sources("src");

test("each folder imports only from those above it", () => {
  expect([...new Set(src.map(({ path }) => layerOf(path)))].sort()).toEqual(layers.toSorted());
  const rank = (path) => layers.indexOf(layerOf(path));
  expect(
    offences(src, (file, specifier) => specifier.startsWith(".") && rank(target(file, specifier)) > rank(file.path)),
  ).toEqual([]);
});

test("no files import each other in a circle, not even for a type", () => {
  const stem = (path) => path.replace(/\.(tsx?|js)$/, "");
  const own = (file) => file.imports.filter((specifier) => specifier.startsWith("."));
  const left = new Map(src.map((file) => [stem(file.path), own(file).map((one) => stem(target(file, one)))]));
  // Whatever imports nothing that is left is in no circle.
  for (let before = 0; left.size !== before; ) {
    before = left.size;
    for (const [path, imports] of left) if (!imports.some((one) => left.has(one))) left.delete(path);
  }
  const imported = new Set([...left.values()].flat());
  expect([...left.keys()].filter((path) => imported.has(path))).toEqual([]);
});

test("the folders from billing to diagnosis have no I/O, clock or ambient randomness", () => {
  // Webhook signatures carry the real time, since the verifiers that agents use check it.
  const files = src.filter(({ path }) => pure.includes(layerOf(path)) && path !== "src/world/wall-clock.ts");
  expect(
    offences(
      files,
      (_, specifier) => specifier.startsWith("node:") && !["node:crypto", "node:util"].includes(specifier),
    ),
  ).toEqual([]);
  const ambient =
    /Date\.now|new Date\(\)|Math\.random|performance\.now|randomUUID|randomBytes|setTimeout|process\.\w|fetch\(/;
  expect(files.filter(({ text }) => ambient.test(text)).map(({ path }) => path)).toEqual([]);
});

test.each([
  ["drizzle-orm", "src/store/"],
  ["better-sqlite3", "src/store/"],
  ["openai", "src/adapters/openai/"],
  ["undici", "src/adapters/openai/"],
  ["p-retry", "src/base/"],
  ["stripe", "src/vendors/stripe/"],
])("%s is used only in %s", (name, folder) => {
  expect(offences(src, (file, specifier) => specifier.split("/")[0] === name && !file.path.startsWith(folder))).toEqual(
    [],
  );
});

test("the bundled agents import nothing of ours but the public entry points", () => {
  const agents = sources("agents");
  expect(agents.length).toBeGreaterThan(3);
  expect(
    offences(agents, (file, specifier) => specifier.startsWith(".") && !target(file, specifier).startsWith("agents/")),
  ).toEqual([]);
});

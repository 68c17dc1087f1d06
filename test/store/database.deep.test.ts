import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { ledgerdiff } from "../support/cli.js";
import { aProject } from "../support/service.js";

test("eight commands that create one database at once all succeed", async () => {
  const folder = aProject();
  const names = [..."abcdefgh"];
  const results = await Promise.all(names.map((name) => ledgerdiff(folder, "token", "create", name, "--db", "new.db")));
  expect(results.filter(({ code }) => code !== 0)).toEqual([]);
  const { json } = await ledgerdiff(folder, "token", "list", "--db", "new.db", "--json");
  expect(json.map(({ name }) => name).sort()).toEqual(names);
});

test.each(["wal", "delete"])("a newer release's database, with the journal %s, is refused untouched", async (mode) => {
  const folder = aProject();
  const path = join(folder, "data/newer.db");
  await ledgerdiff(folder, "run", "--db", path);
  const database = new Database(path);
  database.exec(
    "insert into __drizzle_migrations (hash, created_at) select 'next', max(created_at) + 1 from __drizzle_migrations",
  );
  database.pragma(`journal_mode = ${mode}`);
  database.close();
  const state = () => [readFileSync(path).toString("base64"), readdirSync(join(folder, "data"))];
  const before = state();
  for (const command of [["run"], ["findings"], ["serve", "--port", "0"]]) {
    expect(await ledgerdiff(folder, ...command, "--db", path)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/newer\.db is from a newer ledgerdiff .* Upgrade ledgerdiff/),
    });
  }
  expect(state()).toEqual(before);
});

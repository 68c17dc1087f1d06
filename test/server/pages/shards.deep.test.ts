import { expect, test } from "vitest";
import { sharedRunId } from "../../../src/exchange/sharding.js";
import { formatMoment } from "../../../src/report/html/format.js";
import { textOf } from "../../support/html.js";
import { aService } from "../../support/service.js";
import { fromRunner } from "../runner.js";

test("a run that waits says which shards have come, which are missing and until when, and can be judged at once", async () => {
  const { url: publish, api } = await aService();
  for (const shard of ["1/4", "3/4"])
    await fromRunner({ comparison: "agreeing", cases: 256 }, { publish, shard, runKey: "night" });
  const path = `/runs/${sharedRunId("agreeing", "night")}`;
  const text = async (address) => textOf((await api(address)).body);

  const { shards } = (await api(`/api${path}`)).body.run;
  expect(shards).toMatchObject({ count: 4, arrived: [1, 3], missing: [2, 4] });
  expect(Math.round((Date.parse(shards.until) - Date.now()) / 600_000)).toBe(6);
  expect((await api("/api/runs")).body.items[0].shards).toEqual(shards);
  expect(await text(path)).toContain(
    `Shards 1 and 3 came, with 128 of 256 cases. Shards 2 and 4 are missing. It waits until ${formatMoment(shards.until)}`,
  );
  expect(await text(path)).not.toMatch(/Queued|starts by itself|Cases 0/);
  expect(await text("/runs")).toContain("Waiting for shards 2 of 4 shards");
  expect(await api(`${path}/cases/65`)).toMatchObject({
    status: 404,
    body: expect.stringContaining("shard is missing"),
  });

  await api(`${path}/close`, "");
  const { run, verdict } = (await api(`/api${path}?waitSeconds=90`)).body;
  expect([verdict, run.shards]).toEqual(["inconclusive", { count: 4, arrived: [1, 3], missing: [2, 4] }]);
  expect(await text(path)).toMatch(/judged in .*Shards 2 and 4 of 4 never came/);
});

import { describe, expect, test } from "vitest";
import { aTeam, billing } from "./team.js";

const worsenings = [
  [
    "a rare crash into a common one of another kind",
    billing('if (r.day === 29) throw new Error("No such day")'),
    billing("r.discount.percent"),
  ],
  [
    "a rare crash into another as rare",
    billing('if (yen) throw new Error("No rate")'),
    billing('if (yen) throw new Error("No account")'),
  ],
  ["a refund in cash into no credit", billing("", { posting: 'entries[3].account = "cash"' }), billing("credit = 0")],
  [
    "one yen short into no credit in yen",
    billing("if (yen && credit > 0) credit -= 1"),
    billing("if (yen) credit = 0"),
  ],
];

test.each(worsenings)("a pull request that turns %s fails, and main's own code passes", async (_, onMain, worse) => {
  const team = aTeam({ cancel: onMain });
  const { url } = await aTeam().serve();
  await team.run("--report", "baseline.json");
  await team.run("--branch", "main", "--publish", url, "--db", ":memory:");
  const ways = [
    ["--baseline", "baseline.json", "--db", ":memory:"],
    ["--pull-request", 1],
    ["--pull-request", 1, "--publish", url, "--db", ":memory:"],
  ];
  for (const way of ways)
    expect(await team.run("--seed", 2, ...way)).toMatchObject({ code: 0, findings: [{ inBaseline: true }] });
  team.write("cancel.mjs", worse);
  for (const way of ways) {
    expect(await team.run("--seed", 2, ...way)).toMatchObject({
      code: 1,
      findings: [{ lapsed: expect.stringContaining(" now ") }],
    });
  }
});

describe("an acceptance", () => {
  async function accepted(source, ...limits) {
    const team = aTeam({ cancel: source, cases: 1000 });
    const { findings } = await team.run();
    const { stdout } = await team.command(
      "accept",
      findings[0].id,
      "--until",
      "30d",
      "--reason",
      "For now.",
      ...limits,
    );
    return { ...team, said: stdout.replace(/\s+/g, " ") };
  }

  test.each([
    ["of a fixed size", (step) => `if (yen) credit -= credit % ${10 * step}`, /by up to \d+ minor units/],
    [
      "that grows with the price",
      (step) => `if (yen) credit -= Math.floor(credit * ${0.02 * step})`,
      /by up to [\d.]+% of the plan's price/,
    ],
  ])(
    "of a fault %s says its ceiling, holds on other seeds, and not for ten times the gap",
    async (_, fault, ceiling) => {
      const team = await accepted(billing(fault(1)));
      expect(team.said).toMatch(ceiling);
      for (const seed of [2, 3, 4]) expect((await team.run("--seed", seed)).code).toBe(0);
      for (const worse of [fault(10), "if (yen) credit = 0"]) {
        team.write("cancel.mjs", billing(worse));
        expect((await team.run("--seed", 5, "--branch", "worse")).code).toBe(1);
      }
    },
  );

  test("of books that are a yen out doesn't cover books that are far out", async () => {
    const out = (units) => billing("", { posting: `if (yen) entries[3].credit += ${units}` });
    const team = await accepted(out(1), "--amount", 2);
    expect((await team.run()).code).toBe(0);
    team.write("cancel.mjs", out(900_000_000));
    expect(await team.run()).toMatchObject({ code: 1, findings: [{ lapsed: expect.stringContaining("900000000") }] });
  });

  test("doesn't cover the same gap the other way", async () => {
    const team = await accepted(billing("if (yen && credit > 5) credit -= 5"));
    team.write("cancel.mjs", billing("if (yen && credit > 5 && r.day > 3) credit += 5"));
    expect((await team.run()).findings[0].lapsed).toContain("favours the customer");
  });
});

describe("published shards", () => {
  const [buggy, sound] = [billing("", { day: "unused" }), billing()];
  async function sharding() {
    const [team, service] = [aTeam(), await aTeam().serve()];
    const shard = (source, key, index, ...more) => {
      team.write("cancel.mjs", source);
      return team.command(
        "run",
        "--run-key",
        key,
        "--shard",
        `${index}/2`,
        "--publish",
        service.url,
        "--db",
        ":memory:",
        ...more,
      );
    };
    const merge = (key) => team.json("merge", "--run-key", key, "--publish", service.url);
    const night = async (source, key, ...more) => {
      for (const index of [1, 2]) await shard(source, key, index, ...more);
      return merge(key);
    };
    const pullRequest = (source) => {
      team.write("cancel.mjs", source);
      return team.run("--pull-request", 5, "--publish", service.url, "--db", ":memory:");
    };
    const findings = async () => (await service.api("/api/findings")).body.items;
    return { team, service, shard, merge, night, pullRequest, findings };
  }

  test("that find main mended stop excusing a pull request that brings the bug back", async () => {
    const { night, pullRequest } = await sharding();
    expect((await night(buggy, "one", "--branch", "main")).code).toBe(1);
    expect((await night(sound, "two", "--branch", "main")).code).toBe(0);
    expect(await pullRequest(buggy)).toMatchObject({ code: 1, lines: ["question effectiveDay regressed"] });
  });

  test("that come again with other answers are judged again", async () => {
    const { night } = await sharding();
    expect((await night(sound, "job", "--pull-request", 9)).code).toBe(0);
    expect((await night(buggy, "job", "--pull-request", 9)).code).toBe(1);
    expect((await night(sound, "job", "--pull-request", 9)).code).toBe(0);
  });

  test("of an older commit that arrive late change only their own run", async () => {
    const { shard, merge, night, pullRequest, findings } = await sharding();
    const old = ["--branch", "main", "--commit", "aaaaaaa"];
    await shard(buggy, "old", 1, ...old);
    await merge("old");
    await night(sound, "new", "--branch", "main", "--commit", "bbbbbbb");
    await shard(buggy, "old", 2, ...old);
    expect((await merge("old")).json).toMatchObject({ verdict: "fail", totals: { cases: 400 } });
    expect(await findings()).toMatchObject([{ status: "fixed" }]);
    expect((await pullRequest(buggy)).code).toBe(1);
  });

  test("leave a known finding its shrunk example", async () => {
    const { team, service, night } = await sharding();
    team.write("cancel.mjs", buggy);
    const [{ id, example }] = (await team.run("--branch", "main", "--publish", service.url)).findings;
    const { json } = await night(buggy, "one", "--branch", "main");
    expect((await service.api(`/api/findings/${id}`)).body).toMatchObject({
      shrunk: true,
      example: { case: example.case },
      lastRunId: json.run.id,
    });
  });
});

import { expect, test } from "vitest";
import { aTeam, billing, pair } from "./team.js";

test("every command says that the finding of a renamed agent is retired", async () => {
  const team = aTeam({ cancel: billing("if (yen) credit = 0"), cases: 100 });
  const [{ id }] = (await team.run()).findings;
  team.configure({ agents: { renamed: pair.cancel, switch: pair.switch } });
  for (const args of [
    ["replay", id],
    ["export", "test", id],
    ["accept", id, "--until", "3d", "--reason", "Later."],
  ])
    expect(await team.command(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining("is retired") });
});

test("a proposal that an approved ruling has overtaken is refused with steps that work", async () => {
  const team = aTeam({ service: { secondApproval: true } });
  const propose = async (value, ...more) =>
    (await team.rule("rule", "rounding", "--value", value, "--author", "ann", ...more)).json.id;
  const approve = (...args) => team.command("approve", ...args, "--author", "bob");
  const [up, down] = [await propose("up"), await propose("down")];
  await approve(up);
  expect((await approve(down)).stderr).toContain(
    `(ledgerdiff approve ${down} --reject) and make the ruling again with --supersedes ${up}`,
  );
  expect((await approve(down, "--reject")).code).toBe(0);
  expect((await approve(await propose("down", "--supersedes", up))).code).toBe(0);
});

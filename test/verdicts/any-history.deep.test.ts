import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { caseSchema } from "../../src/config/schemas.js";
import { draftRuling } from "../../src/runs/triage/rule.js";
import { recordRuling } from "../../src/runs/triage/ruling-log.js";
import { bin, start } from "../support/cli.js";
import { textOf } from "../support/html.js";
import { anApp } from "../support/service.js";
import { anIncident, aTeam, billing, creditOf } from "./team.js";

const numRuns = Number(process.env.STATUS_HISTORIES ?? 4);
const seed = Number(process.env.STATUS_SEED ?? 1);
const DAY_MS = 86_400_000;
const AGENTS = ["cancel", "switch"];

/** All that a team's findings should come to. Findings are named "question", "bug", "ruling AGENT" and "pin N AGENT". */
class Model {
  code = { cancel: { day: "unused", goodwill: 0, bug: true }, switch: { day: "used", goodwill: 0, bug: false } };
  today = 0;
  answer = undefined;
  pin = undefined;
  pins = 0;
  /** By finding: the day until which it is accepted, and the answers that it was accepted with. */
  accepted = new Map();
  seen = new Map();

  /** What today's code shows under today's rulings, with the answers behind each. */
  shown() {
    const { code, answer, pin } = this;
    return new Map([
      ...(!answer && code.cancel.day !== code.switch.day ? [["question", code.cancel.day]] : []),
      ...(code.cancel.bug ? [["bug", ""]] : []),
      ...AGENTS.filter((name) => answer && code[name].day !== answer).map((name) => [`ruling ${name}`, code[name].day]),
      ...AGENTS.filter((name) => pin !== undefined && code[name].goodwill !== pin).map((name) => [
        `pin ${this.pins} ${name}`,
        `${pin}`,
      ]),
    ]);
  }

  status(name) {
    const { answers, passed, returned } = this.seen.get(name);
    if (name.startsWith("ruling") && (this.answer ?? answers) === answers) return "retired";
    if (name.startsWith("pin") && (this.pin === undefined || !name.startsWith(`pin ${this.pins} `))) return "retired";
    if (name === "question" && this.answer) return "ruled";
    if (passed) return "fixed";
    const acceptance = this.accepted.get(name);
    if (acceptance?.until > this.today && acceptance.answers === answers) return "accepted";
    return returned ? "regressed" : "open";
  }

  run() {
    const shown = this.shown();
    const agree = this.code.cancel.day === this.code.switch.day;
    for (const [name, seen] of this.seen) {
      if (!shown.has(name) && this.status(name) !== "retired" && (name !== "question" || agree)) seen.passed = true;
    }
    for (const [name, answers] of shown) {
      const before = this.seen.get(name);
      const isSameRuling = !name.startsWith("ruling") || before?.answers === answers;
      this.seen.set(name, {
        answers,
        passed: false,
        returned: Boolean(before && (before.passed || before.returned) && isSameRuling),
      });
    }
    return [...shown.keys()].some((name) => this.isFailing(name)) ? "fail" : "pass";
  }

  isFailing = (name) => ["open", "regressed"].includes(this.status(name));
  listed = () =>
    [...this.seen.keys()]
      .flatMap((name) => (this.status(name) === "retired" ? [] : `${name}: ${this.status(name)}`))
      .sort();
  inForce = () =>
    Number(!!this.answer) +
    Number(this.pin !== undefined) +
    [...this.accepted.values()].filter(({ until }) => until > this.today).length;
}

/** The product, with a clock that can be moved on. */
async function aRealTeam(model) {
  const team = aTeam({ cases: { count: 200, features: ["currencies", "discounts"] } });
  const service = await anApp(team.folder);
  const [ids, standing, pinIds] = [new Map(), new Map(), []];
  const startMs = Date.now();
  const nameOf = ({ kind, property, agent, rulingId }) =>
    ({ question: "question", unexplained: "bug" })[kind] ??
    (property ? `pin ${pinIds.indexOf(rulingId) + 1} ${agent}` : `ruling ${agent}`);
  const real = {
    ids,
    pinIds,
    deploy() {
      for (const [name, { day, goodwill, bug }] of Object.entries(model.code)) {
        team.write(
          `${name}.mjs`,
          billing(`if (r.plan.id === "partner") credit = ${goodwill}; if (${bug} && yen && credit > 9) credit -= 9`, {
            day,
          }),
        );
      }
    },
    /** In place of the ruling that stands on the same matter. With no intent, that one is withdrawn. */
    rule(matter, intent = { kind: "withdrawal" }) {
      const supersedes = standing.has(matter) ? [standing.get(matter)] : [];
      const ruling = draftRuling(service.store, service.config, {
        author: "finance",
        reason: "Our terms.",
        supersedes,
        ...intent,
      });
      recordRuling(service.store, ruling);
      standing.set(matter, ruling.id);
      if (intent.kind === "withdrawal") standing.delete(matter);
      return ruling.id;
    },
    wait: () => vi.setSystemTime(startMs + model.today * DAY_MS + performance.now()),
    dateIn: (days) => new Date(Date.now() + days * DAY_MS - 3_600_000).toISOString(),
    async run(runSeed) {
      real.wait();
      const report = await service.run({ seed: runSeed });
      for (const finding of report.findings) ids.set(nameOf(finding), finding.id);
      return report.verdict;
    },
    async check() {
      team.write("clock.mjs", `Date.now = () => ${Date.now()};`);
      const clock = pathToFileURL(`${team.folder}/clock.mjs`).href;
      const { stdout } = await start(team.folder, process.execPath, ["--import", clock, bin, "findings", "--json"])
        .done;
      const lines = (findings) => findings.map((finding) => `${nameOf(finding)}: ${finding.status}`).sort();
      expect(lines(JSON.parse(stdout))).toEqual(model.listed());
      expect(lines((await service.api("/api/findings")).body.items)).toEqual(model.listed());

      const inbox = [...(await service.api("/")).body.matchAll(/class="row-link" href="\/findings\/(\w+)"/g)].map(
        ([, id]) => id,
      );
      expect(inbox.sort()).toEqual(
        [...model.seen.keys()]
          .filter(model.isFailing)
          .map((name) => ids.get(name))
          .sort(),
      );
      const specification = textOf((await service.api("/specification")).body);
      expect(specification.match(/Withdraw the ruling/g)?.length ?? 0).toBe(model.inForce());
      const saysUsed = specification.split("History")[0].includes("Yes, so it earns no credit");
      expect(saysUsed).toBe(model.answer === "used");
    },
  };
  real.deploy();
  return real;
}

const command = (label, act, check = () => true) => ({
  check,
  toString: () => label,
  async run(model, real) {
    await act(model, real);
    await real.check();
  },
});
const pinned = caseSchema.parse(anIncident({ plan: { id: "partner", unitAmount: 9000 }, discount: { percent: 100 } }));
const days = fc.constantFrom("used", "unused");
const goodwills = fc.constantFrom(0, 500);
const running = fc
  .nat(1000)
  .map((runSeed) =>
    command(`run ${runSeed}`, async (model, real) => expect(await real.run(runSeed)).toBe(model.run())),
  );
const edits = fc.oneof(
  fc.tuple(fc.constantFrom(...AGENTS), fc.oneof(fc.record({ day: days }), fc.record({ goodwill: goodwills }))),
  fc.tuple(fc.constant("cancel"), fc.record({ bug: fc.boolean() })),
);

const commands = [
  running,
  running,
  running,
  ...[edits, edits].map((edit) =>
    edit.map(([name, change]) =>
      command(`edit ${name} ${JSON.stringify(change)}`, (model, real) => {
        Object.assign(model.code[name], change);
        real.deploy();
      }),
    ),
  ),
  days.map((value) =>
    command(`rule ${value}`, (model, real) => {
      real.rule("answer", { kind: "decision", dimension: "effectiveDay", value });
      model.answer = value;
    }),
  ),
  goodwills.map((credit) =>
    command(`pin ${credit}`, (model, real) => {
      const entries = creditOf(credit).map((entry) => ({ debit: 0, credit: 0, ...entry }));
      real.pinIds.push(real.rule("pin", { kind: "pin", case: pinned, expected: { cancellation: entries } }));
      Object.assign(model, { pin: credit, pins: model.pins + 1 });
    }),
  ),
  fc.constantFrom("answer", "pin").map((matter) =>
    command(
      `withdraw ${matter}`,
      (model, real) => {
        real.rule(matter);
        model[matter] = undefined;
      },
      (model) => model[matter] !== undefined,
    ),
  ),
  ...[0, 1].map(() =>
    fc.tuple(fc.nat(9), fc.constantFrom(1, 5)).map(([pick, length]) => {
      const failing = (model) => [...model.seen.keys()].filter(model.isFailing);
      const accept = (model, real) => {
        const name = failing(model)[pick % failing(model).length];
        real.rule(name, { kind: "acceptance", findingId: real.ids.get(name), until: real.dateIn(length) });
        model.accepted.set(name, { until: model.today + length, answers: model.seen.get(name).answers });
      };
      return command(`accept ${pick} for ${length}`, accept, (model) => failing(model).length > 0);
    }),
  ),
  fc.constant(
    command("wait", (model, real) => {
      model.today += 2;
      real.wait();
    }),
  ),
];

test("after any history, the inbox, the Specification, `findings` and the next verdict are the model's", {
  timeout: 120_000 * numRuns,
}, async () => {
  const property = fc.asyncProperty(fc.commands(commands, { maxCommands: 30, size: "max" }), async (history) => {
    vi.useFakeTimers({ toFake: ["Date"] });
    try {
      const model = new Model();
      const real = await aRealTeam(model);
      await fc.asyncModelRun(() => ({ model, real }), history);
      expect(await real.run(0)).toBe(model.run());
    } finally {
      vi.useRealTimers();
    }
  });
  await fc.assert(property, { seed, numRuns, endOnFailure: true, unbiased: true, includeErrorInReport: true });
});

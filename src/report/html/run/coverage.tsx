import type { PropertyResult, Report } from "../../../checks/report.js";
import { runView } from "../../run-view.js";
import { capitalised, counted, formatCount, listed } from "../../wording.js";
import { Badge, Fold, Section } from "../parts.js";
import { type Column, Table } from "../table.js";

function Result({ checked, failed }: PropertyResult) {
  if (checked === 0) return <Badge icon="dash">Not tested</Badge>;
  const look = failed > 0 ? ({ tone: "bad", icon: "cross" } as const) : ({ tone: "good", icon: "check" } as const);
  return <Badge {...look}>{failed > 0 ? `Failed ${counted(failed, "time")}` : "Held"}</Badge>;
}

function Statement({ statement, checked, notTested }: PropertyResult) {
  return (
    <>
      {statement}
      {checked > 0 && notTested.length > 0 && <div class="small muted">Not tested on {listed(notTested)}</div>}
    </>
  );
}

const columns: Column<PropertyResult>[] = [
  ["What must hold", Statement, "plain"],
  ["Result", Result],
  ["Checks", ({ checked }) => formatCount(checked), "number"],
];

/** What the run exercised, and what it didn't. */
export function Coverage({ report }: { report: Report }) {
  const { tested, untested, varied, notVaried } = runView(report);
  const groups = [
    { title: "Varied", names: varied, tone: "good", icon: "check" },
    { title: "Not varied", names: notVaried, tone: "neutral", icon: "dash" },
  ] as const;
  return (
    <Section title="What was and wasn't tested" note="The run says nothing about what it didn't vary or test.">
      <div class="sides">
        {groups.map(({ title, names, tone, icon }) => (
          <div class="card padded stack-tight">
            <h3>{title}</h3>
            <div class="cluster">
              {names.length === 0 && <span class="muted">No features</span>}
              {names.map((name) => (
                <Badge tone={tone} icon={icon}>
                  {capitalised(name)}
                </Badge>
              ))}
            </div>
          </div>
        ))}
      </div>
      {tested.length > 0 && <Table rows={tested.toSorted((a, b) => b.failed - a.failed)} columns={columns} />}
      {untested.length > 0 && (
        <Fold summary={`Not tested: ${counted(untested.length, "property", "properties")}`}>
          <Table frame="" rows={untested} columns={columns} />
        </Fold>
      )}
    </Section>
  );
}

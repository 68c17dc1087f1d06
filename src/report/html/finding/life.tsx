import type { Fact } from "../../case-wording.js";
import type { TimelineRow, TimelineView } from "../../timeline-view.js";
import { AgentName } from "../agent-name.js";
import { Badge, Muted, Notice } from "../parts.js";
import { Scroll } from "../table.js";

/** A row for each instant, and a column for each agent. On a phone the agents go under the step, each with its name. */
export function LifeTimeline({
  view: { agents, rows, total, gains, note },
  facts,
}: {
  view: TimelineView;
  facts: Fact[];
}) {
  return (
    <>
      <div class="card divided">
        <Scroll>
          <table class="life">
            <thead>
              <tr>
                <th scope="col">Date</th>
                <th scope="col">What happens</th>
                {agents.map((name) => (
                  <th scope="col" class="number">
                    <AgentName name={name} brief />
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map((row) => (
                <Row row={row} agents={agents} />
              ))}
            </tbody>
            {total && (
              <tfoot>
                <Row row={total} agents={agents} />
              </tfoot>
            )}
          </table>
        </Scroll>
        <p class="card-note">{[note, ...facts.map(({ label, value }) => `${label}: ${value}`)].join(" ")}</p>
      </div>
      {gains.length > 0 && <Notice tone="warn" title={gains.join(" ")} />}
    </>
  );
}

function Row({
  row: { date, time, events, hasStep, cells, due, mark },
  agents,
}: {
  row: TimelineRow;
  agents: string[];
}) {
  const isIdle = cells.every(({ lines, differs }) => lines.length === 0 && !differs);
  return (
    <>
      <tr class={mark ? "shown" : isIdle ? "idle" : undefined}>
        <th scope="row">
          {date} <span class="muted">{time}</span>
        </th>
        <td class="events">
          {mark && (
            <Badge tone="warn" icon="alert">
              {mark}
            </Badge>
          )}
          {events.map((event) => (
            <div class={hasStep ? undefined : "muted"}>{event}</div>
          ))}
        </td>
        {cells.map(({ lines, differs }, column) => (
          <td class="number" data-agent={agents[column]}>
            {differs ? <Differing lines={lines} /> : lines.length > 0 ? <Lines lines={lines} /> : <Muted>–</Muted>}
          </td>
        ))}
      </tr>
      {due && (
        <tr class={mark ? "due shown" : "due"}>
          <td />
          <th scope="row" class="events plain">
            {due.label}
          </th>
          {due.cells.map((lines, column) => (
            <td class="number" data-agent={lines.length > 0 ? agents[column] : undefined}>
              <Lines lines={lines} />
            </td>
          ))}
        </tr>
      )}
    </>
  );
}

const Lines = ({ lines }: { lines: string[] }) => (
  <>
    {lines.map((line) => (
      <span class="line">{line}</span>
    ))}
  </>
);

function Differing({ lines }: { lines: string[] }) {
  return (
    <mark>
      <Lines lines={lines.length > 0 ? lines : ["nothing"]} />
      <span class="unseen"> (differs)</span>
    </mark>
  );
}

import type { Example } from "../../../checks/finding.js";
import { describeSchedule } from "../../../world/schedule.js";
import type { TimelineEvent, Trace } from "../../../world/trace.js";
import { moneyIn } from "../../case-wording.js";
import { counted } from "../../wording.js";
import { AgentName } from "../agent-name.js";
import { capitalised } from "../format.js";
import { Badge, Bullets, Notice, Section, type Tone } from "../parts.js";

/** How many steps stay in view on each side of the faults. */
const CONTEXT_STEPS = 4;

const highlights: Partial<Record<TimelineEvent["kind"], { label: string; tone: Tone }>> = {
  fault: { label: "Injected fault", tone: "bad" },
  posting: { label: "Ledger", tone: "accent" },
};

/** The faults that were injected, and each agent's timeline under them. */
export function FaultTimelines({ example, atFault }: { example: Example; atFault?: string }) {
  const traced = Object.entries(example.observations).flatMap(([name, { trace }]) =>
    trace?.timeline.length ? [{ name, trace }] : [],
  );
  if (traced.length === 0) return null;
  const faults = example.schedule ? describeSchedule(example.schedule) : [];
  return (
    <Section
      title="What happened, step by step"
      note="In a simulated world: no real money moved. A call that is repeated with the same key is made only once."
    >
      {faults.length > 0 && (
        <Notice tone="warn" title="What was made to go wrong">
          <Bullets items={faults} />
        </Notice>
      )}
      <div class="sides">
        {traced.map(({ name, trace }) => (
          <div class="card trace">
            <div class="padded stack">
              <div class="spread">
                <AgentName name={name} />
                {name === atFault && <Badge tone="bad">At fault</Badge>}
              </div>
              <Timeline events={trace.timeline} />
            </div>
            <EndState trace={trace} money={moneyIn(example.case)} />
          </div>
        ))}
      </div>
    </Section>
  );
}

function Timeline({ events }: { events: TimelineEvent[] }) {
  const kinds = events.map(({ kind }) => kind);
  if (!kinds.includes("fault")) return <Steps events={events} />;
  const from = Math.max(0, kinds.indexOf("fault") - CONTEXT_STEPS);
  const to = kinds.lastIndexOf("fault") + CONTEXT_STEPS + 1;
  const folded = (steps: TimelineEvent[], when: string) =>
    steps.length > 0 && (
      <details class="aside">
        <summary>Show {counted(steps.length, `${when} step`)}</summary>
        <Steps events={steps} />
      </details>
    );
  return (
    <div class="stack-tight">
      {folded(events.slice(0, from), "earlier")}
      <Steps events={events.slice(from, to)} />
      {folded(events.slice(to), "later")}
    </div>
  );
}

/** "create_charge" reads "Create charge". */
const inWords = (text: string) =>
  capitalised(text.replace(/\b[a-z]{2,}(_[a-z]+)+\b/g, (name) => name.replaceAll("_", " ")));

function Steps({ events }: { events: TimelineEvent[] }) {
  return (
    <ol class="feed timeline">
      {events.map(({ kind, text }) => {
        const highlight = highlights[kind];
        return (
          <li class={highlight && `tone-${highlight.tone}`}>
            {highlight && <span class="toned">{highlight.label}</span>}
            {inWords(text)}
          </li>
        );
      })}
    </ol>
  );
}

function EndState({ trace: { state, expected }, money }: { trace: Trace; money: (amount: number) => string }) {
  if (!state) return null;
  const [moved, usual] = [state, expected].map(({ movements }) =>
    capitalised(movements.map(({ kind, amount }) => `${kind} ${money(amount)}`).join(", ") || "nothing"),
  );
  return (
    <dl class="amounts">
      <div>
        <dt>Money moved</dt>
        <dd>{moved === usual ? moved : <mark>{moved}</mark>}</dd>
      </div>
      {moved !== usual && (
        <div>
          <dt>Without the faults</dt>
          <dd>{usual}</dd>
        </div>
      )}
    </dl>
  );
}

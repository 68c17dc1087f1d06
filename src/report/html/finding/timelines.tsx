import type { Child } from "hono/jsx";
import type { TimelineEvent, Trace } from "../../../world/trace.js";
import type { Tone } from "../../blocks.js";
import { moneyIn } from "../../case-wording.js";
import type { ExampleView } from "../../example-view.js";
import { capitalised, counted } from "../../wording.js";
import { AgentName } from "../agent-name.js";
import { Badge, Bullets, Facts, markedIf, Notice, Section } from "../parts.js";

/** How many steps stay in view on each side of the faults. */
const CONTEXT_STEPS = 4;

const highlights: Partial<Record<TimelineEvent["kind"], { label: string; tone: Tone }>> = {
  fault: { label: "Injected fault", tone: "bad" },
  posting: { label: "Ledger", tone: "accent" },
};

/** The faults that were injected, and each agent's timeline under them. */
export function Timelines({ view: { agents, faults, case: subject } }: { view: ExampleView }) {
  const traced = agents.flatMap(({ name, blame, observation: { trace } }) =>
    trace?.timeline.length ? [{ name, blame, trace }] : [],
  );
  if (traced.length === 0) return null;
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
        {traced.map(({ name, blame, trace }) => (
          <div class="card trace">
            <div class="padded stack">
              <div class="spread">
                <AgentName name={name} />
                {blame && <Badge tone="bad">{blame}</Badge>}
              </div>
              <Timeline events={trace.timeline} />
            </div>
            <EndState trace={trace} money={moneyIn(subject)} />
          </div>
        ))}
      </div>
    </Section>
  );
}

function Timeline({ events }: { events: TimelineEvent[] }) {
  const kinds = events.map(({ kind }) => kind);
  if (!kinds.includes("fault")) return <Events events={events} />;
  const from = Math.max(0, kinds.indexOf("fault") - CONTEXT_STEPS);
  const to = kinds.lastIndexOf("fault") + CONTEXT_STEPS + 1;
  const folded = (steps: TimelineEvent[], when: string) =>
    steps.length > 0 && (
      <details class="aside">
        <summary>Show {counted(steps.length, `${when} step`)}</summary>
        <Events events={steps} />
      </details>
    );
  return (
    <div class="stack-tight">
      {folded(events.slice(0, from), "earlier")}
      <Events events={events.slice(from, to)} />
      {folded(events.slice(to), "later")}
    </div>
  );
}

/** "create_charge" reads "Create charge". */
const inWords = (text: string) =>
  capitalised(text.replace(/\b[a-z]{2,}(_[a-z]+)+\b/g, (name) => name.replaceAll("_", " ")));

function Events({ events }: { events: TimelineEvent[] }) {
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
  const facts: [string, Child][] = [["Money moved", markedIf(moved !== usual, moved)]];
  if (moved !== usual) facts.push(["Without the faults", usual]);
  return <Facts look="amounts" facts={facts} />;
}

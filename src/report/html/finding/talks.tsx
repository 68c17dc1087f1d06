import type { ExampleView } from "../../example-view.js";
import { talkLines } from "../../talk-view.js";
import { AgentName } from "../agent-name.js";
import { Fold, Section } from "../parts.js";

export function Talks({ view }: { view: ExampleView }) {
  const talked = view.agents.filter(({ observation }) => observation.talk?.turns.length);
  if (talked.length === 0) return null;
  const isAnyBlamed = view.agents.some(({ blame }) => blame);
  return (
    <Section title="The conversation">
      {talked.map(({ name, blame, observation }) => (
        <Fold open={blame !== undefined || !isAnyBlamed} summary={<AgentName name={name} />}>
          <ol class="divided">
            {talkLines(observation.talk).map(({ by, text }) => (
              <li class={by === "Customer" ? "message stack-tight" : "message spoken stack-tight"}>
                <strong class="small">{by}</strong>
                <pre>{text}</pre>
              </li>
            ))}
          </ol>
        </Fold>
      ))}
    </Section>
  );
}

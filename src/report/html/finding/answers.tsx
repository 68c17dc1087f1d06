import type { Example, Finding } from "../../../checks/finding.js";
import { answerText } from "../../../policy/dimensions.js";
import type { Observation } from "../../../world/observation.js";
import { moneyIn } from "../../case-wording.js";
import { AgentName, useAgent } from "../agent-name.js";
import { asDimension, capitalised, roleNames } from "../format.js";
import { Badge } from "../parts.js";

export const agentsOf = (example: Example) => Object.keys(example.observations);

/** Each agent's answer and arithmetic, side by side. */
export function Answers({ example, finding }: { example: Example; finding?: Finding }) {
  return (
    <div class="sides">
      {agentsOf(example).map((name) => (
        <Answer name={name} example={example} finding={finding} />
      ))}
    </div>
  );
}

const failures = { fault: "It failed", unavailable: "It could not be reached", unsupported: "It skipped this case" };

function headline(observation: Observation | undefined, name: string, finding?: Finding): string | undefined {
  if (observation && observation.outcome !== "answered") return failures[observation.outcome];
  const dimension = asDimension(finding?.dimension);
  const value = finding?.answers?.[name];
  return dimension && value ? capitalised(answerText(dimension, value)) : undefined;
}

function Answer({ name, example, finding }: { name: string; example: Example; finding?: Finding }) {
  const observation = example.observations[name];
  const steps = example.arithmetic[name] ?? [];
  const role = useAgent(name)?.role;
  const text = headline(observation, name, finding);
  return (
    <div class="card answer">
      <header class="stack-tight">
        <div class="spread">
          <div class="dotted">
            <AgentName name={name} />
            {role && finding?.agent !== name && <span>handles {roleNames[role]}</span>}
          </div>
          {finding?.agent === name && <Badge tone="bad">{finding.kind === "violation" ? "At fault" : "Suspect"}</Badge>}
        </div>
        {text && <p class="answer-text">{text}</p>}
      </header>
      {observation && observation.outcome !== "answered" ? (
        <p>{observation.message}</p>
      ) : steps.length > 0 ? (
        <ol class="steps">
          {steps.map((step) => (
            <li>{step}</li>
          ))}
        </ol>
      ) : (
        <p class="muted">No known policy accounts for its amounts, so there is no arithmetic to show.</p>
      )}
      <Amounts name={name} example={example} />
    </div>
  );
}

function Amounts({ name, example }: { name: string; example: Example }) {
  const own = example.amounts[name];
  if (!own) return <div class="amounts muted">No entries</div>;
  const money = moneyIn(example.case);
  const all = Object.values(example.amounts);
  // Only agents that charge are compared on the charge: a cancellation has none.
  const differs = {
    credit: all.some(({ credit }) => credit !== own.credit),
    charge: all.some(({ charge }) => charge !== 0 && charge !== own.charge),
    net: false,
  };
  const fields = own.charge === 0 ? (["credit"] as const) : (["credit", "charge", "net"] as const);
  return (
    <dl class="amounts">
      {fields.map((field) => (
        <div>
          <dt>{capitalised(field)} posted</dt>
          <dd>{differs[field] ? <mark>{money(own[field])}</mark> : money(own[field])}</dd>
        </div>
      ))}
    </dl>
  );
}

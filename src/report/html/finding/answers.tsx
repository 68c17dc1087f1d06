import type { Child } from "hono/jsx";
import type { ApartView } from "../../apart-view.js";
import type { AgentView } from "../../example-view.js";
import { capitalised, roleNames } from "../../wording.js";
import { AgentName, useAgent } from "../agent-name.js";
import { Badge, Facts, markedIf } from "../parts.js";

interface Props {
  agent: AgentView;
  apart: ApartView | undefined;
  ofLife: boolean;
}

/** One agent's answer and arithmetic: with `apart`, those of the finding's own cause alone. */
export function Answer({ agent, apart, ofLife }: Props) {
  const { name, blame, answer, failure } = agent;
  const arithmetic = apart?.arithmetic[name] ?? agent.arithmetic;
  const role = useAgent(name)?.role;
  const text = failure?.title ?? answer;
  return (
    <div class="card answer">
      <header class="stack-tight">
        <div class="spread">
          <div class="dotted">
            <AgentName name={name} />
            {role && !blame && !ofLife && <span>handles {roleNames[role]}</span>}
          </div>
          {blame && <Badge tone="bad">{blame}</Badge>}
        </div>
        {text && <p class="answer-text">{capitalised(text)}</p>}
      </header>
      {failure ? (
        <p>{failure.message}</p>
      ) : arithmetic.length > 0 ? (
        <ol class="steps">
          {arithmetic.map((line) => (
            <li>{line}</li>
          ))}
        </ol>
      ) : (
        <p class="muted">
          {ofLife
            ? "There is no arithmetic to show."
            : agent.observation.talk && !agent.posted
              ? "It posted nothing in this conversation."
              : "No known policy accounts for its amounts, so there is no arithmetic to show."}
        </p>
      )}
      {apart?.arithmetic[name] ? (
        <AmountsApart name={name} apart={apart} />
      ) : (
        <Amounts {...agent} whenNone={ofLife ? "No invoices" : "No entries"} />
      )}
    </div>
  );
}

function AmountsApart({ name, apart }: { name: string; apart: ApartView }) {
  const facts = apart.figures.flatMap(({ figure, texts, differs }): [string, Child][] =>
    texts.has(name) ? [[`${capitalised(figure)}, by this cause alone`, markedIf(differs, texts.get(name))]] : [],
  );
  return <Facts look="amounts" facts={facts} />;
}

function Amounts({ posted, whenNone }: AgentView & { whenNone: string }) {
  if (!posted) return <div class="amounts muted">{whenNone}</div>;
  const facts = posted.totals.map((total): [string, Child] => [
    `${capitalised(total)} ${posted.hasLedger ? "posted" : "given"}`,
    markedIf(posted[total].differs, posted[total].text),
  ]);
  return <Facts look="amounts" facts={facts} />;
}

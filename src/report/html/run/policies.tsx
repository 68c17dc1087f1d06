import type { AgentReport } from "../../../checks/report.js";
import { answerText, type Dimension, dimensionNames, dimensions } from "../../../policy/dimensions.js";
import { AgentName } from "../agent-name.js";
import { capitalised } from "../format.js";
import { Badge, Section, Table } from "../parts.js";

const conformances = {
  conforms: { label: "Follows the ruling", tone: "good", icon: "check" },
  violates: { label: "Breaks the ruling", tone: "bad", icon: "cross" },
  departs: { label: "Departs from the rulings on some cases", tone: "bad", icon: "cross" },
  "does-not-apply": { label: "Makes no difference to it", tone: "neutral", icon: "dash" },
  "not-checked": { label: "Not tested", tone: "neutral", icon: "dash" },
} as const;

export function Conformance({ result }: { result: AgentReport["conformance"][string] }) {
  const { label, ...look } = conformances[result];
  return <Badge {...look}>{label}</Badge>;
}

function PolicyAnswer({ agent, dimension }: { agent: AgentReport; dimension: Dimension }) {
  const value = agent.policy?.[dimension];
  if (value !== undefined && value !== "undetermined") return <>{capitalised(answerText(dimension, value))}</>;
  return (
    <span class="muted">{!agent.policy ? "No known policy" : value ? "Undetermined" : "Makes no difference"}</span>
  );
}

/** Agents with the same answers share a column: a night's six would not fit otherwise. */
function alike(agents: AgentReport[]): [AgentReport, ...AgentReport[]][] {
  const groups = new Map<string, [AgentReport, ...AgentReport[]]>();
  for (const agent of agents) {
    const key = JSON.stringify([agent.policy, agent.conformance]);
    groups.set(key, [...(groups.get(key) ?? []), agent] as [AgentReport, ...AgentReport[]]);
  }
  return [...groups.values()];
}

/** The policy that each agent was found to follow, a question to a row. */
export function Policies({ agents }: { agents: AgentReport[] }) {
  const answersTo = (dimension: Dimension) =>
    new Set(agents.map(({ policy }) => policy?.[dimension]).filter((value) => value && value !== "undetermined"));
  const shown = dimensionNames.filter(
    (dimension) => answersTo(dimension).size > 0 || agents.some(({ conformance }) => conformance[dimension]),
  );
  if (shown.length === 0) return null;
  const columns = alike(agents);
  return (
    <Section title="How each agent prorates" note="Worked out from the amounts it posted. Where they differ is marked.">
      <div class="card">
        <Table
          headings={[
            "Question",
            ...columns.map((group) =>
              group.map(({ name }) => (
                <div>
                  <AgentName name={name} />
                </div>
              )),
            ),
          ]}
        >
          {shown.map((dimension) => (
            <tr>
              <th scope="row" class="roomy">
                {dimensions[dimension].question}
              </th>
              {columns.map(([agent]) => {
                const answer = <PolicyAnswer agent={agent} dimension={dimension} />;
                const result = agent.conformance[dimension];
                return (
                  <td class="roomy">
                    <div>{answersTo(dimension).size > 1 ? <mark>{answer}</mark> : answer}</div>
                    {result && <Conformance result={result} />}
                  </td>
                );
              })}
            </tr>
          ))}
        </Table>
      </div>
    </Section>
  );
}

import { roles } from "../../../cases/request.js";
import type { Finding } from "../../../checks/finding.js";
import { answerText, type Dimension, valuesOf } from "../../../policy/dimensions.js";
import { type Preset, presets } from "../../../policy/presets.js";
import { listed } from "../../wording.js";
import { AgentName } from "../agent-name.js";
import { capitalised, roleNames } from "../format.js";
import { Section, Table } from "../parts.js";

const all: Preset[] = Object.values(presets);

/** The vendor's name if a source gives it this value, with what qualifies that. */
function mention({ vendor, rules, policy, confirmed }: Preset, dimension: Dimension, value: string): string[] {
  const held = roles.filter(
    (role) =>
      policy[role][dimension] === value && rules.some((rule) => (rule.role ?? role) === role && rule.values[dimension]),
  );
  const [role] = held;
  if (!role) return [];
  const qualifiers = [held.length < roles.length && roleNames[role], !confirmed[role][dimension] && "inferred"];
  const said = qualifiers.filter(Boolean).join(", ");
  return [said ? `${vendor} (${said})` : vendor];
}

export function Vendors({ dimension, answers = {} }: { dimension: Dimension; answers: Finding["answers"] }) {
  const silent = all.filter(({ rules }) => !rules.some((rule) => rule.values[dimension]));
  if (silent.length === all.length) {
    return <Section title="What the vendors do" note="No vendor that we read publishes a rule on this question." />;
  }
  const rows = valuesOf[dimension].map((value) => ({
    value,
    vendors: all.flatMap((preset) => mention(preset, dimension, value)),
    agents: Object.keys(answers).filter((name) => answers[name] === value),
  }));
  return (
    <Section
      title="What the vendors do"
      note="From their published documentation and code. No vendor's system was run."
    >
      <div class="card divided">
        <Table headings={["Answer", "Vendors", "Your agents"]}>
          {rows
            .filter(({ vendors, agents }) => vendors.length + agents.length > 0)
            .map(({ value, vendors, agents }) => (
              <tr>
                <th scope="row">{capitalised(answerText(dimension, value))}</th>
                <td>{vendors.join(", ") || <span class="muted">None confirmed</span>}</td>
                <td>
                  <div class="cluster nowrap">
                    {agents.map((name) => (
                      <AgentName name={name} brief />
                    ))}
                  </div>
                </td>
              </tr>
            ))}
        </Table>
        {silent.length > 0 && (
          <p class="card-note">Unconfirmed, or doesn't apply: {listed(silent.map(({ vendor }) => vendor))}.</p>
        )}
      </div>
    </Section>
  );
}

import { roles } from "../../../cases/request.js";
import type { Finding } from "../../../checks/finding.js";
import { answerText, type Dimension, valuesOf } from "../../../policy/dimensions.js";
import { type Preset, presets } from "../../../policy/presets.js";
import { capitalised, listed, roleNames } from "../../wording.js";
import { AgentName } from "../agent-name.js";
import { Muted, Section } from "../parts.js";
import { Table } from "../table.js";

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

/** The same for a life, which has one answer for all its steps. It may follow from a rule on cancellations. */
function mentionForLives({ vendor, rules, policy, confirmed }: Preset, dimension: Dimension, value: string): string[] {
  const isStated = confirmed.subscription[dimension] !== undefined;
  const isSourced = isStated || rules.some((rule) => rule.role !== "cancellation" && rule.values[dimension]);
  if (!isSourced || policy.subscription[dimension] !== value) return [];
  return [isStated ? vendor : `${vendor} (inferred)`];
}

interface Props {
  dimension: Dimension;
  answers: Finding["answers"];
  ofLives: boolean;
}

export function Vendors({ dimension, answers = {}, ofLives }: Props) {
  const mentionOf = (preset: Preset, value: string) => (ofLives ? mentionForLives : mention)(preset, dimension, value);
  const silent = all.filter((preset) => valuesOf[dimension].every((value) => mentionOf(preset, value).length === 0));
  if (silent.length === all.length) {
    return <Section title="What the vendors do" note="No vendor that we read publishes a rule on this question." />;
  }
  const rows = valuesOf[dimension].map((value) => ({
    value,
    vendors: all.flatMap((preset) => mentionOf(preset, value)),
    agents: Object.keys(answers).flatMap((name) => (answers[name] === value ? [<AgentName name={name} brief />] : [])),
  }));
  return (
    <Section
      title="What the vendors do"
      note="From their published documentation and code. No vendor's system was run."
    >
      <Table
        rows={rows.filter(({ vendors, agents }) => vendors.length + agents.length > 0)}
        columns={[
          ["Answer", ({ value }) => capitalised(answerText(dimension, value))],
          ["Vendors", ({ vendors }) => vendors.join(", ") || <Muted>None confirmed</Muted>],
          ["Your agents", ({ agents }) => <div class="cluster nowrap">{agents}</div>],
        ]}
        note={silent.length > 0 && `Unconfirmed, or doesn't apply: ${listed(silent.map(({ vendor }) => vendor))}.`}
      />
    </Section>
  );
}

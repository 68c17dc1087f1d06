import type { Example } from "../../../observations/finding.js";
import { describeSchedule } from "../../../world/schedule.js";
import { caseFacts, moneyIn } from "../../case-wording.js";
import { capitalised } from "../format.js";
import { Section, Table } from "../parts.js";

function factsOf({ case: subject, schedule, amounts }: Example) {
  const money = moneyIn(subject);
  const inputs = new Map(caseFacts(subject).map(({ label, value }) => [label, value]));
  if (schedule?.faults.length) inputs.set("Faults", describeSchedule(schedule).join(" "));
  const results = Object.entries(amounts).flatMap(([name, { credit, charge }]): [string, string][] => [
    [`${name} credits`, money(credit)],
    ...(charge === 0 ? [] : [[`${name} charges`, money(charge)] as [string, string]]),
  ]);
  return { inputs, all: new Map([...inputs, ...results]) };
}

export function Nearest({ example, nearest }: { example: Example; nearest: Example }) {
  const [here, there] = [factsOf(example), factsOf(nearest)];
  const inputs = new Set([...here.inputs.keys(), ...there.inputs.keys()]);
  return (
    <Section
      title="The nearest case where it doesn't happen"
      note="What sets the two apart is marked: that is the clue."
    >
      <div class="card">
        <Table headings={["Detail", "The case above", "The nearest case"]}>
          {[...new Set([...inputs, ...here.all.keys(), ...there.all.keys()])].map((label) => {
            const [before, after] = [here, there].map(({ all }) => capitalised(all.get(label) ?? "none"));
            return (
              <tr class={inputs.has(label) ? undefined : "result"}>
                <th scope="row">{label}</th>
                <td>{before}</td>
                <td>{inputs.has(label) && before !== after ? <mark>{after}</mark> : after}</td>
              </tr>
            );
          })}
        </Table>
      </div>
    </Section>
  );
}

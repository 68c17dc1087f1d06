import type { PropertyResult, Report } from "../../../checks/report.js";
import { counted, featureName, formatCount, listed } from "../../wording.js";
import { capitalised } from "../format.js";
import { Badge, Fold, Section, Table } from "../parts.js";

function Result({ property: { checked, failed } }: { property: PropertyResult }) {
  if (checked === 0) return <Badge icon="dash">Not tested</Badge>;
  return failed > 0 ? (
    <Badge tone="bad" icon="cross">
      Failed {counted(failed, "time")}
    </Badge>
  ) : (
    <Badge tone="good" icon="check">
      Held
    </Badge>
  );
}

function PropertyTable({ properties }: { properties: PropertyResult[] }) {
  return (
    <Table headings={["What must hold", "Result", "#Checks"]}>
      {properties.map((property) => (
        <tr>
          <td>
            {property.statement}
            {property.checked > 0 && property.notTested.length > 0 && (
              <div class="small muted">Not tested on {listed(property.notTested)}</div>
            )}
          </td>
          <td>
            <Result property={property} />
          </td>
          <td class="number">{formatCount(property.checked)}</td>
        </tr>
      ))}
    </Table>
  );
}

/** What the run exercised, and what it didn't. */
export function Coverage({ report: { features, properties } }: { report: Report }) {
  const tested = properties.filter(({ checked }) => checked > 0).sort((a, b) => b.failed - a.failed);
  const untested = properties.filter(({ checked }) => checked === 0);
  const groups = [
    { title: "Varied", names: features.varied, tone: "good", icon: "check" },
    { title: "Not varied", names: features.notVaried, tone: "neutral", icon: "dash" },
  ] as const;
  return (
    <Section title="What was and wasn't tested" note="The run says nothing about what it didn't vary or test.">
      <div class="sides">
        {groups.map(({ title, names, tone, icon }) => (
          <div class="card padded stack-tight">
            <h3>{title}</h3>
            <div class="cluster">
              {names.length === 0 && <span class="muted">No features</span>}
              {names.map((name) => (
                <Badge tone={tone} icon={icon}>
                  {capitalised(featureName(name))}
                </Badge>
              ))}
            </div>
          </div>
        ))}
      </div>
      {tested.length > 0 && (
        <div class="card">
          <PropertyTable properties={tested} />
        </div>
      )}
      {untested.length > 0 && (
        <Fold summary={`Not tested: ${counted(untested.length, "property", "properties")}`}>
          <PropertyTable properties={untested} />
        </Fold>
      )}
    </Section>
  );
}

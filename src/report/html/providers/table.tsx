import { scaleLinear } from "d3-scale";
import type { ProviderReport, ProviderRow } from "../../../checks/scores.js";
import { providerTable } from "../../providers.js";
import { seriesClass } from "../agent-name.js";
import { along } from "../format.js";
import { Bullets, Table } from "../parts.js";

/** By name, so that a provider keeps its colour when the ranking changes. */
export function providerSeries(provider: string, rows: ProviderRow[]): string {
  return seriesClass(rows.filter((row) => row.provider < provider).length);
}

/** From a little under the lowest interval up to 100%. */
export function shareScale(rows: ProviderRow[]) {
  const lowest = Math.min(0.95, ...rows.map(({ interval }) => interval?.[0] ?? 1));
  return scaleLinear([lowest, 1], [0, 1]).nice(4);
}

const plainHeading = (heading: string) =>
  heading.replace(/^pass\^(\d+)$/, "All $1 tries hold").replace("Median, p95", "Time: median, slowest 5%");

export function ProviderTable({ providers }: { providers: ProviderReport }) {
  const { header, rows, notes } = providerTable(providers);
  const x = shareScale(providers.rows);
  const intervalColumn = header.indexOf("95% interval");
  return (
    <div class="card divided dense">
      <Table
        headings={header.map((text, column) => (column && column !== intervalColumn ? "#" : "") + plainHeading(text))}
      >
        {providers.rows.map(({ provider, share, interval }, index) => (
          <tr class={providerSeries(provider, providers.rows)}>
            {rows[index]?.map((cell, column) => {
              if (column === 0) {
                return (
                  <th scope="row">
                    <span class="agent">{cell}</span>
                  </th>
                );
              }
              if (column !== intervalColumn || !interval || share === null) return <td class="number">{cell}</td>;
              return (
                <td>
                  <svg class="chart interval" height="14" aria-hidden="true">
                    <line class="rule" x2="100%" y1="7" y2="7" />
                    <line class="stroke" x1={along(x(interval[0]))} x2={along(x(interval[1]))} y1="7" y2="7" />
                    <circle class="fill" cx={along(x(share))} cy="7" r="5" />
                  </svg>
                  <span class="small muted nowrap">{cell}</span>
                </td>
              );
            })}
          </tr>
        ))}
      </Table>
      <div class="card-note">
        <Bullets items={["A case holds when every property and ruling is kept on it.", ...notes]} />
      </div>
    </div>
  );
}

import { scaleLinear } from "d3-scale";
import type { ProviderReport, ProviderRow } from "../../../checks/scores.js";
import { intervalColumn, providerTable } from "../../providers.js";
import { seriesClass } from "../agent-name.js";
import { along } from "../format.js";
import { Bullets } from "../parts.js";
import { type Column, Table } from "../table.js";

/** By name, so that a provider keeps its colour when the ranking changes. */
export function providerSeries(provider: string, rows: ProviderRow[]): string {
  return seriesClass(rows.filter((row) => row.provider < provider).length);
}

/** From a little under the lowest interval up to 100%. */
export function shareScale(rows: ProviderRow[]) {
  const lowest = Math.min(0.95, ...rows.map(({ interval }) => interval?.[0] ?? 1));
  return scaleLinear([lowest, 1], [0, 1]).nice(4);
}

export function ProviderTable({ providers }: { providers: ProviderReport }) {
  const { columns, notes } = providerTable(providers);
  const x = shareScale(providers.rows);
  const drawInterval = (row: ProviderRow) => (
    <>
      {row.interval && row.share !== null && (
        <svg class="chart interval" height="14" aria-hidden="true">
          <line class="rule" x2="100%" y1="7" y2="7" />
          <line class="stroke" x1={along(x(row.interval[0]))} x2={along(x(row.interval[1]))} y1="7" y2="7" />
          <circle class="fill" cx={along(x(row.share))} cy="7" r="5" />
        </svg>
      )}
      <span class="small muted nowrap">{intervalColumn.cell(row)}</span>
    </>
  );
  return (
    <Table
      frame="card divided dense"
      rows={providers.rows}
      rowClass={({ provider }) => providerSeries(provider, providers.rows)}
      columns={columns.map((column, index): Column<ProviderRow> => {
        const heading = column.plainHeading ?? column.heading;
        if (index === 0) return [heading, (row) => <span class="agent">{column.cell(row)}</span>];
        return column === intervalColumn ? [heading, drawInterval] : [heading, column.cell, "number"];
      })}
      note={<Bullets items={["A case holds when every property and ruling is kept on it.", ...notes]} />}
    />
  );
}

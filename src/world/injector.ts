import type { Fault, FaultKind } from "./fault-schedule.js";
import type { FiredFault } from "./trace.js";

/** How many of each have happened. `caused` events are those that the agent's own calls bring about. */
export type Counts = Record<"processor" | "write" | "read" | "event" | "caused", number>;

type FaultOf<Kind extends FaultKind> = Fault & { kind: Kind };

function counterOf(fault: Fault): keyof Counts {
  if (fault.kind === "processor") return "processor";
  if (fault.kind === "error" && fault.mode === "read") return "read";
  if (fault.kind === "error" || fault.kind === "crash" || fault.kind === "outside-write") return "write";
  return fault.kind === "early" || fault.kind === "lost" ? "caused" : "event";
}

/** A lone fault placed past the agent's last call wraps around, so that it always fires. */
export function placeFaults(faults: Fault[], usual: Counts): Fault[] {
  return faults.map((fault) => {
    if (faults.length > 1 || !("at" in fault) || fault.at === undefined) return fault;
    return { ...fault, at: ((fault.at - 1) % Math.max(1, usual[counterOf(fault)])) + 1 };
  });
}

/** Says which fault is due, and remembers those that happened. */
export class Injector {
  readonly counts: Counts = { processor: 0, write: 0, read: 0, event: 0, caused: 0 };
  private readonly happened = new Map<Fault, FiredFault>();

  constructor(private readonly faults: Fault[]) {}

  get fired(): FiredFault[] {
    return [...this.happened.values()];
  }

  met(fault: Fault): boolean {
    return this.happened.has(fault);
  }

  has(kind: FaultKind): boolean {
    return this.faults.some((fault) => fault.kind === kind && this.happened.has(fault));
  }

  /** The fault of this kind that is due at this position, or with no position given, at any. */
  due<Kind extends FaultKind>(kind: Kind, at?: number, mode?: string): FaultOf<Kind> | undefined {
    for (const fault of this.faults as (Fault & { at?: number; mode?: string })[]) {
      if (fault.kind !== kind || (mode !== undefined && fault.mode !== mode)) continue;
      if (at === undefined || fault.at === undefined || fault.at === at) return fault as FaultOf<Kind>;
    }
    return undefined;
  }

  /** For a fault that is placed by a count, or at the first call of a named tool. */
  dueAtCall<Kind extends "processor" | "crash">(kind: Kind, at: number, name: string, mode?: string) {
    for (const fault of this.faults as FaultOf<Kind>[]) {
      if (fault.kind !== kind || (mode !== undefined && fault.mode !== mode)) continue;
      if ("at" in fault ? fault.at === at : fault.call === name && !this.happened.has(fault)) return fault;
    }
    return undefined;
  }

  /** As `due`, for a caller that is about to make it happen. */
  fire<Kind extends FaultKind>(kind: Kind, at?: number, mode?: string): FaultOf<Kind> | undefined {
    const fault = this.due(kind, at, mode);
    if (fault) this.record(fault);
    return fault;
  }

  record(fault: Fault, processorCall?: string): void {
    const mode = "mode" in fault ? { mode: fault.mode } : undefined;
    this.happened.set(fault, { kind: fault.kind, ...mode, ...(processorCall && { processorCall }) });
  }

  /** Whether the card is declined, for a processor that is about to charge it. */
  declines(): boolean {
    const fault = this.due("decline");
    if (fault) this.record(fault, "charge");
    return fault !== undefined;
  }
}

import { asJson, isRecord, jsonOrText } from "../../base/values.js";
import { ToolError } from "../../world/errors.js";
import type { ToolCall } from "./dialects.js";
import { type AskModel, excerpt, type Problem, problemIn } from "./exchange.js";
import { ModelFailure, Outage } from "./failures.js";
import type { Meter } from "./meter.js";
import type { Model } from "./model.js";
import type { MockContext } from "./toolbox.js";

/** One conversation with a model, from the prompt to its last word. */
export class Conversation {
  /** The tools that it has called, in order. */
  readonly called: string[] = [];
  /** How the last tool call failed in the world, if it did. */
  lastError: ToolError | undefined;
  readonly #history: unknown[] = [];
  /** Its calls of tools that don't exist, or with bad arguments. */
  readonly #slips: ModelFailure[] = [];
  readonly #callIds = new Set<string>();

  constructor(
    private readonly model: Model,
    private readonly send: AskModel,
    private readonly meter: Meter,
    private readonly context: MockContext,
  ) {}

  /** Resolves with the model's last words, to the opening or to a customer's `message`. Rejects with a `ModelFailure` or an `Outage`. */
  async run(message?: string): Promise<string> {
    const asked = [
      ...(this.#history.length === 0 ? this.model.opening : []),
      ...(message === undefined ? [] : [{ role: "user", content: message }]),
    ];
    this.#history.push(...asked);
    this.meter.transcript.push(...asked);
    this.lastError = undefined;
    const slip = () => this.#slips[this.model.correctionsMax];
    const lastWords = await this.#takeTurns().catch((error: unknown) => {
      // A wrong tool call is reported first, since whatever went wrong later may have followed from it.
      throw ((error instanceof ModelFailure || error instanceof Outage) && slip()) || error;
    });
    const { property, message: why } = slip() ?? {};
    if (property) throw new ModelFailure(property, `${why} The model carried on; "correctionsMax" can allow for that.`);
    // Some providers refuse an empty message, and others two of the customer's in a row.
    this.#history.push({ role: "assistant", content: lastWords || "…" });
    return lastWords;
  }

  async #takeTurns(): Promise<string> {
    const { model, meter } = this;
    for (let turns = 0; turns < model.turnsMax; turns++) {
      // One slip past the allowance is still answered, to show whether the model recovers. More would only cost money.
      if (this.#slips.length > model.correctionsMax + 1) break;
      const exchange = await this.send(model.requestFor(this.#history));
      const turn = exchange.status === 200 ? model.dialect.read(exchange.body, (id) => this.#idFor(id)) : undefined;
      meter.add(exchange, turn);
      if (!turn) {
        this.#refused(problemIn(exchange));
        continue;
      }

      const { text, calls } = turn;
      const failure = meter.said(turn);
      // A call that was cut off may be missing lines, so it is never carried out.
      if (failure) throw failure;
      if (calls.length === 0) return text;

      this.#history.push(...turn.echo);
      for (const call of calls) {
        const content = await this.#useTool(call);
        this.#history.push(model.dialect.toolResult(call, content));
        meter.transcript.push({ role: "tool", content });
      }
    }
    const last = this.called.slice(-3).join(", ");
    throw new ModelFailure(
      "endless-loop",
      `The model was still calling tools after ${model.turnsMax} replies, last ${last}.`,
    );
  }

  #refused(problem: Problem): void {
    const failure = this.meter.refused(problem);
    if (failure.property === "refusal") throw failure;
    this.#slips.push(failure);
    this.#history.push({ role: "user", content: `Your tool call was refused: ${problem.message}` });
  }

  /** Ids may be empty or repeated. Nine letters and digits is the one form that every provider takes back. */
  #idFor(given: string): string {
    const id = given && !this.#callIds.has(given) ? given : `call${String(this.#callIds.size).padStart(5, "0")}`;
    this.#callIds.add(id);
    return id;
  }

  async #useTool({ name, arguments: written }: ToolCall): Promise<string> {
    this.called.push(name);
    const tool = this.model.tools.get(name);
    if (!tool) {
      const names = [...this.model.tools.keys()].join(", ");
      return this.#slip("wrong-tool", `There is no tool "${excerpt(name)}", only ${names}.`);
    }
    const input = jsonOrText(written);
    const wrong = isRecord(input) ? tool.check(input) : `${excerpt(written)} is not a JSON object`;
    if (wrong !== undefined || !isRecord(input)) {
      return this.#slip("bad-arguments", `Bad arguments for ${name}: ${excerpt(wrong ?? "").replace(/\.$/, "")}.`);
    }
    try {
      const result = await tool.run(input, this.context);
      this.lastError = undefined;
      // A model that gets an empty result tends to call again.
      return typeof result === "string" && result ? result : JSON.stringify(asJson(result) ?? { ok: true });
    } catch (error) {
      if (!(error instanceof ToolError)) throw new Outage(`The mock of ${name} failed: ${excerpt(String(error))}`);
      // The process that held this conversation is dead, so the model gets no say.
      if (error.code === "crashed") throw error;
      this.lastError = error;
      return JSON.stringify({ error: { code: error.code, message: error.message } });
    }
  }

  #slip(property: ModelFailure["property"], message: string): string {
    this.#slips.push(new ModelFailure(property, message));
    return JSON.stringify({ error: { code: property, message } });
  }
}

import type { AgentRequest, AnyRequest, LifeRequest } from "../../cases/request.js";
import type { Books, Webhook, WorldContext } from "../../world/handlers.js";
import type { TranscriptMessage, Usage } from "../../world/observation.js";
import type { TalkContext } from "../../world/talk/customer.js";

/** An agent's second argument. */
export interface AgentContext<Options = unknown> {
  /** New for each trial or shrinking step, and the same across retries of one operation. */
  attemptId: string;
  /** The agent's `options` in the configuration. */
  options: Options;
  /** For an agent with `modelProxy`: the base URL to give its SDK. It works until the call is answered. */
  modelUrl?: string;
}

/** A side that is left out is 0. */
interface ReplyEntry {
  account: string;
  debit?: number | string | bigint;
  credit?: number | string | bigint;
}

type ReplyEntries = readonly (ReplyEntry | (ReplyEntry & Record<string, unknown>))[];

type ReplyAmount = number | string | bigint;

/** Without tax. One of the two that is left out is 0. A net is the charge less the credit, so negative when the customer is owed. */
export type ReplyAmounts =
  { credit: ReplyAmount; charge?: ReplyAmount } | { credit?: ReplyAmount; charge: ReplyAmount } | { net: ReplyAmount };

type ReplyAnswer = ReplyAmounts | { entries: ReplyEntries };

type Reply<Answer> = (Answer | { error: { kind?: "fault" | "unavailable" | "unsupported"; message: string } }) & {
  usage?: Usage;
  transcript?: TranscriptMessage[];
};

export type AgentReply = ReplyEntries | Reply<ReplyAnswer>;

/** As text, `at` has a time, and "Z" or an offset. */
export type ReplyInvoice = { at: string | Date } & ReplyAnswer;

/** `refused` has the indexes of the steps that were turned down. */
export type LifeReply =
  readonly ReplyInvoice[] | Reply<{ invoices: readonly ReplyInvoice[]; refused?: readonly number[] }>;

type ReplyTo<Request> = Request extends LifeRequest ? LifeReply : AgentReply;

/** The default export of a `module` agent. */
export type AgentFunction<Request extends AnyRequest = AgentRequest, Options = unknown> = (
  request: Request,
  context: AgentContext<Options>,
) => ReplyTo<Request> | Promise<ReplyTo<Request>>;

/** With entries or amounts, even of 0, the agent has acted. */
export type ConversationReply = Reply<{ text: string } | ({ text: string } & ReplyAnswer)>;

/** The default export of a `module` agent that holds conversations. It is called once for each message. */
export type ConversationFunction<Request extends AgentRequest = AgentRequest, Context = AgentContext> = (
  request: Request,
  context: Context & TalkContext,
) => ConversationReply | Promise<ConversationReply>;

/** The second argument of every handler of a stateful agent. The addresses work until the handler returns. */
export interface StatefulContext<Options = unknown> extends AgentContext<Options>, WorldContext {
  toolsUrl: string;
  mcpUrl: string;
}

type Handler<Subject, Result, Options> = (
  subject: Subject,
  context: StatefulContext<Options>,
) => Result | Promise<Result>;

/** The exports of a stateful module. */
export interface StatefulAgent<Request extends AgentRequest = AgentRequest, Options = unknown> {
  default: Handler<Request, unknown, Options>;
  /** Returns an HTTP status. */
  onWebhook?: Handler<Webhook, number | { status: number }, Options>;
  setup?: Handler<Request, unknown, Options>;
  observe?: Handler<Request, Books | NonNullable<Books["entries"]>, Options>;
  teardown?: Handler<Request, unknown, Options>;
}

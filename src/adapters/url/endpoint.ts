import { STATUS_CODES, validateHeaderName, validateHeaderValue } from "node:http";
import { UsageError } from "../../ledger/usage-error.js";
import type { Webhook } from "../../world/play.js";
import { isRecord, show } from "../entries.js";
import type { Message } from "../remote.js";
import { notJson, unreadable } from "../reply.js";
import type { SpecOf } from "../spec.js";
import { Lost } from "../supervise.js";
import type { Exchange, HttpClient } from "./client.js";

export const REPLY_BYTES_MAX = 16 * 1024 * 1024;
const OUTAGES = [408, 429, 502, 503, 504];
/** Shorter values, such as "1" or "eu", are no secret, and hiding them would mangle a message. */
const SECRET_CHARS_MIN = 8;

/** A `url` agent's address and headers, and what its HTTP replies mean. */
export class Endpoint {
  /** Without the credentials and query, which may be secret. */
  readonly shown: string;
  private readonly url: URL;
  private readonly webhookUrl: URL | undefined;
  private readonly headers: Record<string, string> = {};
  private readonly secrets: string[];
  private hasAnswered = false;

  constructor(private readonly spec: SpecOf<"url">) {
    this.url = new URL(spec.connection.url);
    this.webhookUrl = spec.connection.webhookUrl ? new URL(spec.connection.webhookUrl) : undefined;
    this.shown = this.url.origin + this.url.pathname;
    for (const [header, variable] of Object.entries(spec.connection.headersEnv ?? {})) {
      this.headers[header] = this.readHeader(header, variable);
    }
    const values = [...Object.values(this.headers), this.url.password, ...this.url.searchParams.values()];
    // "Bearer KEY" may come back as just the key.
    this.secrets = values.flatMap((value) => value.split(" ")).filter((word) => word.length >= SECRET_CHARS_MIN);
  }

  /** The reply as a command would have given it, or `Lost`. */
  async ask(client: HttpClient, message: Message): Promise<unknown> {
    const direct = message.hook === "webhook" && this.webhookUrl;
    const headers = { "content-type": "application/json", accept: "application/json", ...this.headers };
    const exchange = await (direct
      ? this.deliver(client, direct, message)
      : client.post(this.url, headers, JSON.stringify(message)));
    if (exchange instanceof Lost) return exchange;
    if (message.hook !== "webhook" || exchange.kind !== "response") return this.read(exchange);
    // To a webhook, a 400 or a 500 is an answer like any other.
    const reply = direct ? undefined : parse(exchange.text);
    return isRecord(reply) && (typeof reply.status === "number" || reply.error) && exchange.status === 200
      ? this.read(exchange)
      : { status: exchange.status };
  }

  /** Posts a webhook as its sender would. The body is signed, so the context goes in a header. */
  private deliver(client: HttpClient, to: URL, { webhook, context }: Message): Promise<Exchange | Lost> {
    const { headers, body } = webhook as Webhook;
    const inAscii = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
    const own = { "ledgerdiff-context": JSON.stringify(context).replace(/[^ -~]/g, inAscii) };
    return client.post(to, { ...(to.origin === this.url.origin && this.headers), ...headers, ...own }, body);
  }

  private read(exchange: Exchange): unknown {
    if (exchange.kind === "failed") {
      return { error: { kind: "unavailable", message: `No reply from ${this.shown}: ${exchange.reason}.` } };
    }
    if (exchange.kind === "too-large") {
      const limit = this.spec.connection.replyBytesMax ?? REPLY_BYTES_MAX;
      return unreadable(`The reply is over ${limit} bytes. Send less, or raise "replyBytesMax".`);
    }
    const { status, headers } = exchange;
    const succeeded = status >= 200 && status < 300;
    let body = parse(exchange.text);
    this.hasAnswered ||= succeeded;
    // Entries are left as they came: a header such as a tenant's name may rightly appear in an account.
    if (succeeded && (Array.isArray(body) || (isRecord(body) && body.entries && !body.transcript && !body.error)))
      return body;
    const text = this.secrets.reduce((rest, secret) => rest.replaceAll(secret, "[hidden]"), exchange.text);
    const entries = isRecord(body) ? body.entries : undefined;
    body = parse(text);
    if (succeeded) {
      if (body === undefined) return text.trim() ? notJson(text) : {};
      return entries && isRecord(body) ? { ...body, entries } : body;
    }

    const reply = isRecord(body) ? body : {};
    const error = isRecord(reply.error) ? reply.error : { message: reply.error };
    const retryAfterMs = readRetryAfter(headers["retry-after"]);
    if (error.kind !== undefined) return { ...reply, error: { retryAfterMs, ...error } };
    const said = typeof error.message === "string" ? error.message : text.trim() && show(text.trim());
    const message = `HTTP ${status} ${STATUS_CODES[status] ?? ""}${said ? `: ${said}` : "."}`;
    const fix = wiringFix(status, headers.location);
    if (fix && !this.hasAnswered) throw this.refuse(`${this.shown} answered ${message} ${fix}`);
    const fatal = status === 401 || status === 403;
    const kind = status === 501 ? "unsupported" : fatal || OUTAGES.includes(status) ? "unavailable" : "fault";
    return { ...reply, error: { kind, message, retryAfterMs, fatal } };
  }

  private refuse(text: string): UsageError {
    return new UsageError(`Agent "${this.spec.name}": ${text}`);
  }

  private readHeader(header: string, variable: string): string {
    const value = process.env[variable]?.trim();
    if (!value) throw this.refuse(`its ${header} header comes from ${variable}, which is not set. Export it.`);
    try {
      validateHeaderName(header);
      validateHeaderValue(header, value);
    } catch {
      throw this.refuse(
        `${show(header)} from ${variable} is not a valid header. Look for a space in the name or a line break in the value.`,
      );
    }
    return value;
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function wiringFix(status: number, location: string | undefined): string | undefined {
  if (status === 401 || status === 403) return 'Check the credentials that "headersEnv" names.';
  if (status === 404 || status === 405) return 'Set "url" to the route that takes the POST.';
  if (status < 300 || status >= 400) return undefined;
  return `Redirects are not followed, so that headers reach no other host. Set "url" to ${show(location?.split("?")[0])}.`;
}

/** Retry-After is a number of seconds or a date. */
function readRetryAfter(text: string | undefined): number | undefined {
  const waitMs = /^\d+(\.\d+)?$/.test(text ?? "") ? Number(text) * 1000 : Date.parse(text ?? "") - Date.now();
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}

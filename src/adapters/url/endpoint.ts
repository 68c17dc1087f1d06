import { STATUS_CODES, validateHeaderName, validateHeaderValue } from "node:http";
import { unescape as unescapeQuery } from "node:querystring";
import { UsageError } from "../../base/usage-error.js";
import { isRecord, jsonOrText, show } from "../../base/values.js";
import type { Webhook } from "../../world/play.js";
import { isSuccess } from "../../world/status.js";
import { hasAmounts } from "../amounts.js";
import { type HttpReply, retryAfterMsOf, TooLarge } from "../http/post.js";
import { hiding, shownAddress } from "../http/secrets.js";
import { Lost } from "../link.js";
import type { Message } from "../remote.js";
import { notJson, unreadable } from "../reply.js";
import type { SpecOf } from "../spec.js";
import type { HttpClient } from "./client.js";

const OUTAGES = [408, 429, 502, 503, 504];

/** A `url` agent's address and headers, and what its HTTP replies mean. */
export class Endpoint {
  readonly shown: string;
  private readonly url: URL;
  private readonly webhookUrl: URL | undefined;
  private readonly headers: Record<string, string> = {};
  private readonly hide: (text: string) => string;
  private hasAnswered = false;

  constructor(private readonly spec: SpecOf<"url">) {
    this.url = new URL(spec.connection.url);
    this.webhookUrl = spec.connection.webhookUrl ? new URL(spec.connection.webhookUrl) : undefined;
    this.shown = shownAddress(this.url);
    for (const [header, variable] of Object.entries(spec.connection.headersEnv ?? {})) {
      this.headers[header] = this.readHeader(header, variable);
    }
    const inAddresses = [this.url, this.webhookUrl ?? this.url].flatMap(secretsIn);
    // "Bearer KEY" may come back as just the key.
    const words = [...Object.values(this.headers), ...inAddresses].flatMap((value) => value.split(" "));
    this.hide = hiding(words, "[hidden]");
  }

  /** The reply as a command would have given it, or `Lost`. */
  async ask(client: HttpClient, message: Message): Promise<unknown> {
    const direct = message.hook === "webhook" && this.webhookUrl;
    const headers = { "content-type": "application/json", accept: "application/json", ...this.headers };
    const exchange = await (direct
      ? this.deliver(client, direct, message)
      : client.post(this.url, headers, JSON.stringify(message)));
    if (exchange instanceof Lost) return exchange;
    if (exchange instanceof TooLarge) return unreadable(`Send less, or raise "replyBytesMax": ${exchange.message}.`);
    if (exchange instanceof Error) {
      const reason = exchange.message || exchange.code;
      return {
        error: { kind: "unavailable", message: `No reply from ${shownAddress(direct || this.url)}: ${reason}.` },
      };
    }
    if (message.hook !== "webhook") return this.read(exchange);
    // To a webhook, a 400 or a 500 is an answer like any other.
    const reply = direct ? undefined : jsonOrText(exchange.text);
    return isRecord(reply) && (typeof reply.status === "number" || reply.error) && exchange.status === 200
      ? this.read(exchange)
      : { status: exchange.status };
  }

  /** Posts a webhook as its sender would. The body is signed, so the context goes in a header. */
  private deliver(client: HttpClient, to: URL, { webhook, context }: Message) {
    const { headers, body } = webhook as Webhook;
    const inAscii = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
    const own = { "ledgerdiff-context": JSON.stringify(context).replace(/[^ -~]/g, inAscii) };
    return client.post(to, { ...(to.origin === this.url.origin && this.headers), ...headers, ...own }, body);
  }

  private read(exchange: HttpReply): unknown {
    const { status, headers } = exchange;
    const succeeded = isSuccess(status);
    let body = jsonOrText(exchange.text);
    this.hasAnswered ||= succeeded;
    // Entries are left as they came: a header such as a tenant's name may rightly appear in an account.
    if (
      succeeded &&
      (Array.isArray(body) ||
        (isRecord(body) &&
          (body.entries || body.invoices || hasAmounts(body)) &&
          !body.transcript &&
          !body.text &&
          !body.error))
    )
      return body;
    const text = this.hide(exchange.text);
    const { entries, invoices, credit, charge, net } = isRecord(body) ? body : ({} as Record<string, unknown>);
    body = jsonOrText(text);
    if (succeeded) {
      if (body === text) return text.trim() ? notJson(text) : {};
      const answer = Object.entries({ entries, invoices, credit, charge, net }).filter(
        ([, value]) => value !== undefined,
      );
      return isRecord(body) ? { ...body, ...Object.fromEntries(answer) } : body;
    }

    const reply = isRecord(body) ? body : {};
    const error = isRecord(reply.error) ? reply.error : { message: reply.error };
    const retryAfterMs = retryAfterMsOf(headers);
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

/** The user and password are sent as one word of Base64. */
function secretsIn({ username, password, searchParams }: URL): string[] {
  const credentials = [username, password].map((part) => unescapeQuery(part));
  return [...credentials, Buffer.from(credentials.join(":")).toString("base64"), ...searchParams.values()];
}

function wiringFix(status: number, location: string | undefined): string | undefined {
  if (status === 401 || status === 403) return 'Check the credentials that "headersEnv" names.';
  if (status === 404 || status === 405) return 'Set "url" to the route that takes the POST.';
  if (status < 300 || status >= 400) return undefined;
  return `Redirects are not followed, so that headers reach no other host. Set "url" to ${show(location?.split("?")[0])}.`;
}

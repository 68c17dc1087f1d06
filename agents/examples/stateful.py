"""A stateful `command` agent: it posts through the world's tools, and keeps access in step with webhooks."""

import hashlib
import hmac
import json
import sys
import time
from urllib.request import ProxyHandler, Request, build_opener

from switch import switch

loopback = build_opener(ProxyHandler({}))


def tool(context, name, **arguments):
    request = Request(f"{context['toolsUrl']}/{name}", json.dumps(arguments).encode())
    with loopback.open(request) as response:  # Raises when the tool fails.
        return json.load(response)


def change_plan(request, context):
    """Each step has a key of its own, so the whole can be run again after a failure at any point."""
    if tool(context, "retrieve_invoice")["status"] == "processing":
        raise RuntimeError("The payment that would be credited has not landed yet.")
    key = f"switch-{request['id']}"
    entries = switch(request)
    owed = sum(entry.get("debit", 0) for entry in entries if entry["account"] == "cash")
    # A key lasts a day, so look for the charge before trusting the key.
    if owed and not tool(context, "list_charges", reference=key):
        tool(context, "create_charge", idempotencyKey=key, reference=key, amount=owed)
    tool(context, "post_entries", idempotencyKey=key, entries=entries)
    return {}


def is_genuine(webhook, secret):
    parts = [part.partition("=") for part in webhook["headers"].get("stripe-signature", "").split(",")]
    sent_at = next((value for name, _, value in parts if name == "t" and value.isdigit()), "0")
    expected = hmac.new(secret.encode(), f"{sent_at}.{webhook['body']}".encode(), hashlib.sha256).hexdigest()
    signed = any(name == "v1" and hmac.compare_digest(value, expected) for name, _, value in parts)
    return signed and abs(time.time() - int(sent_at)) <= 300


def on_webhook(webhook, context):
    if not is_genuine(webhook, context["webhookSecret"]):
        return {"status": 400}
    if json.loads(webhook["body"])["type"].startswith("customer.subscription."):
        sync_access(context)
    return {"status": 200}


def sync_access(context):
    """Events come in any order, so the subscription is read afresh."""
    subscription = tool(context, "retrieve_subscription")
    tool(context, "set_access", planId=subscription["plan"]["id"] if subscription["status"] == "active" else None)


for line in sys.stdin:
    message = json.loads(line)
    try:
        if message.get("hook") == "webhook":
            reply = on_webhook(message["webhook"], message["context"])
        else:
            reply = change_plan(message["request"], message["context"])
    except Exception as error:
        reply = {"error": {"kind": "fault", "message": repr(error)}}
    print(json.dumps({"id": message["id"], **reply}), flush=True)

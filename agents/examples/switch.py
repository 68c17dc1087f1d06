"""A `command` agent with no dependencies: one line of JSON in, one line of JSON out."""

import json
import sys
from fractions import Fraction


def rest_of_period(plan, request):
    discount = request.get("discount", {})
    price = max(0, plan["unitAmount"] * plan["seats"] - discount.get("amount", 0))
    if "percent" in discount:
        price *= 1 - Fraction(str(discount["percent"])) / 100
    days = request["cycleDays"]
    return (2 * price * (days - request["day"]) + days) // (2 * days)  # Halves round up.


def switch(request):
    credit = rest_of_period(request["plan"], request)
    charge = rest_of_period(request["newPlan"], request)
    return [
        {"account": "unused_time_credit", "debit": credit},
        {"account": "deferred_revenue", "credit": charge},
        {"account": "cash", "debit": max(0, charge - credit)},
        {"account": "customer_balance", "credit": max(0, credit - charge)},
    ]


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        try:
            reply = {"entries": switch(message["request"])}
        except Exception as error:
            reply = {"error": {"kind": "fault", "message": repr(error)}}
        sys.stdout.write(json.dumps({"id": message["id"], **reply}) + "\n")
        sys.stdout.flush()

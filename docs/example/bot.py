"""Simulates a model, so that the example needs no API key. BOT_VERSION selects the replies."""

import os
import uuid

REFUNDS = {
    "1": "The receipt is valid, so we will refund you within two weeks.",
    "2": "Your receipt is valid, so you will be refunded within 14 days.",
    "3": "The receipt is not valid, so we will refund you within two weeks.",
}
SHIPPING = {
    "1": "Shipping is free for orders over $50.",
    "2": "Orders over $50 ship for free.",
    "3": "Shipping is free for orders over $40.",
}


def ask_for_refund() -> dict[str, str]:
    return {
        "greeting": "Hello!",
        "ticket": str(uuid.uuid4()),
        "customer": "buyer@example.com",
        "decision": "approved",
        "why": REFUNDS[os.environ.get("BOT_VERSION", "1")],
    }


def ask_about_shipping() -> str:
    return SHIPPING[os.environ.get("BOT_VERSION", "1")]

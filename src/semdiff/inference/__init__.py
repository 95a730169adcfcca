"""Computes and caches model scores for texts. Thresholds and verdicts belong to `cascade`."""

import os

# These libraries send telemetry unless it is disabled before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

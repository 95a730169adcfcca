"""Selects the device for torch."""

import warnings
from functools import cache

import torch


@cache
def select_device() -> str:
    """Return "cuda" if the installed torch can run kernels on the GPU, and else "cpu".

    `torch.cuda.is_available()` is also true for a card that is too old for the build.
    """
    with warnings.catch_warnings(action="ignore"):  # torch warns about such a card
        if not torch.cuda.is_available():
            return "cpu"
        try:
            matrix = torch.ones(2, 2, device="cuda")
            (matrix @ matrix).sum().item()
        except Exception:  # the type depends on the card, the driver and the build
            return "cpu"
    return "cuda"

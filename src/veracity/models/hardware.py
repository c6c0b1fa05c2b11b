"""Where models run, and in what precision."""

import os
from functools import cache
from typing import Literal, cast, get_args

import torch

from veracity.records.errors import InputError

Precision = Literal["int8", "bf16", "fp16", "fp32"]


@cache
def device() -> torch.device:
    if chosen := os.environ.get("VERACITY_DEVICE"):
        try:
            return torch.empty(0, device=chosen).device
        except (RuntimeError, AssertionError, ImportError) as error:
            raise InputError(f"VERACITY_DEVICE={chosen} is not a device on this machine.") from error
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


@cache
def precision() -> Precision:
    """The fastest arithmetic that this hardware does natively."""
    if chosen := os.environ.get("VERACITY_PRECISION"):
        if chosen not in get_args(Precision):
            raise InputError(f"VERACITY_PRECISION must be one of {', '.join(get_args(Precision))}, not {chosen!r}.")
        return cast(Precision, chosen)
    if device().type != "cpu":
        return "fp16"
    # Without VNNI, 8-bit products overflow their 16-bit sums.
    has = torch.cpu.get_capabilities()
    return "int8" if has.get("avx512_vnni") or has.get("avx_vnni") else "fp32"


def float_type() -> torch.dtype:
    """The type of everything that is not an 8-bit product."""
    if precision() == "int8":
        return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
    return {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}[precision()]


def generator_type() -> torch.dtype:
    """The type for models that write text; T5 overflows in fp16."""
    return torch.float32 if float_type() == torch.float16 else float_type()

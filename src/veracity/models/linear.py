"""A linear layer in the fastest form that the hardware has."""

from collections.abc import Callable

import torch
from torch import Tensor

from veracity.models.hardware import device, float_type, precision

Linear = Callable[[Tensor], Tensor]


def linear(weight: Tensor, bias: Tensor, *, exact: bool = False) -> Linear:
    """The layer `x @ weight.T + bias` over a matrix with a row per token. `exact` rules out 8-bit arithmetic."""
    dtype = float_type()
    bias = bias.to(device(), dtype)
    if precision() == "int8" and not exact:
        return _Int8(weight, bias)
    return float_linear(weight.to(device(), dtype), bias)


def can_prepack(weight: Tensor) -> bool:
    return weight.is_cpu and weight.dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported()


def float_linear(weight: Tensor, bias: Tensor | None) -> Linear:
    """The layer in the type that its weights have."""
    if can_prepack(weight):
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, 512)
        return lambda x: torch.ops.mkldnn._linear_pointwise(x, packed, bias, "none", [], "")
    return lambda x: torch.nn.functional.linear(x, weight, bias)


class _Int8:
    """Each token has a scale of its own, so a text's result does not depend on what shares its batch."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        weight = weight.float()
        self.scales = weight.abs().amax(1).clamp_min(1e-8) / 127
        self.packed = torch.ops.onednn.qlinear_prepack((weight / self.scales[:, None]).round_().to(torch.int8), None)
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.bias = bias

    def __call__(self, x: Tensor) -> Tensor:
        scale = x.abs().amax(1, keepdim=True).clamp_min_(1e-6) / 126
        # Shifted to unsigned: oneDNN has no fast kernel for signed input here.
        levels = (x / scale).round_().to(torch.int8).view(torch.uint8).bitwise_xor_(128)
        product = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 128, self.packed, self.scales, self.zeros, None, 1.0, 0, x.dtype, "none", [], ""
        )
        return torch.addcmul(self.bias, product, scale, out=product)

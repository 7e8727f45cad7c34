"""The NeuralCPA paper's two networks in PyTorch, as a check on the Rust ones.

Usage: python tests/reference/neuralcpa.py > shared/tests/data/neuralcpa-reference.json

It uses PyTorch's own convolutions and batch norm, neither of which the Rust code has. To keep the
fixture small, weights come from a formula, and a gradient is stored as its norm and one projection.
"""

import json
import random
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

torch.set_default_dtype(torch.float64)
random.seed(0)


def wave(count: int, phase: int) -> Tensor:
    index = torch.arange(count) + phase
    return (index * index * 7919 % 2039) / 1024 - 1


class Parameters:
    """Makes each parameter on first use, under its name and in its layout on the Rust side."""

    def __init__(self) -> None:
        self.training = False
        self.made: dict[str, tuple[Tensor, float, float]] = {}

    def get(self, name: str, shape: list[int], centre: float, spread: float) -> Tensor:
        if name not in self.made:
            values = centre + spread * wave(shape[0] * shape[1], len(self.made))
            values = values.half().double().view(shape).requires_grad_("running" not in name)
            self.made[name] = (values, centre, spread)
        return self.made[name][0]

    def affine(self, name: str, inputs: int, outputs: int) -> tuple[Tensor, Tensor]:
        spread = 2.0 ** -(inputs.bit_length() // 2)
        weight = self.get(f"{name}.weight", [outputs, inputs], 0, spread)
        return weight, self.get(f"{name}.bias", [outputs, 1], 0, spread).flatten()

    def dense(self, name: str, x: Tensor, outputs: int) -> Tensor:
        return F.linear(x, *self.affine(name, x.shape[1], outputs))

    def conv(self, name: str, x: Tensor, outputs: int, taps: int, dilation: int = 1) -> Tensor:
        weight, bias = self.affine(f"{name}.linear", taps * x.shape[1], outputs)
        return F.conv1d(x, weight.view(outputs, taps, -1).transpose(1, 2), bias, dilation=dilation)

    def norm(self, name: str, x: Tensor) -> Tensor:
        centres = {"running_mean": 0, "running_var": 1, "weight": 1, "bias": 0}
        mean, variance, weight, bias = (
            self.get(f"{name}.norm.{part}", [x.shape[1], 1], centre, 0.25).flatten().clone()
            for part, centre in centres.items()
        )
        return F.batch_norm(x, mean, variance, weight, bias, self.training)

    def head(self, x: Tensor, widths: list[int]) -> Tensor:
        x = x.flatten(1)
        for index, width in enumerate(widths):
            name = f"head.hidden.{index}"
            x = self.norm(name, self.dense(f"{name}.linear", x, width)).relu()
        return self.dense("head.output", x, 1).flatten()


def gohr(p: Parameters, bits: Tensor) -> Tensor:
    x = p.norm("stem", p.conv("stem", bits.view(len(bits), 4, -1), 32, 1)).relu()
    for block in range(10):
        h = x
        for name in (f"blocks.{block}.0", f"blocks.{block}.1"):
            h = p.norm(name, p.conv(name, F.pad(h, (1, 1)), 32, 3)).relu()
        x = x + h
    return p.head(x, [64, 64])


def dbitnet(p: Parameters, bits: Tensor) -> Tensor:
    x = bits[:, None]
    for block, dilation in enumerate([31, 15, 7, 3]):
        wide, narrow, channels = f"blocks.{block}.wide", f"blocks.{block}.narrow", 32 + 16 * block
        h = p.norm(wide, p.conv(wide, x, channels, 2, dilation).relu())
        x = p.norm(narrow, h + p.conv(narrow, F.pad(h, (1, 0)), channels, 2).relu())
    return p.head(x, [256, 256, 64])


def case(prefix: str, network: Callable[[Parameters, Tensor], Tensor]) -> dict[str, object]:
    pairs = [[random.getrandbits(32), random.getrandbits(32)] for _ in range(16)]
    related = [random.random() < 0.5 for _ in pairs]
    bits = torch.tensor([[2.0 * int(bit) - 1 for bit in f"{a:032b}{b:032b}"] for a, b in pairs])
    p = Parameters()
    logits = network(p, bits)
    p.training = True
    loss = F.binary_cross_entropy_with_logits(network(p, bits), torch.tensor(related).double())
    loss.backward()

    def describe(name: str, values: Tensor, centre: float, spread: float) -> list[object]:
        gradient = torch.zeros(1) if values.grad is None else values.grad.flatten()
        digest = [gradient.norm(), gradient @ wave(len(gradient), 0)]
        rounded = [round(number.item(), 7) for number in digest]
        return [f"{prefix}.{name}", values.shape, centre, spread, rounded]

    return {
        "model": prefix.lower(),
        "pairs": pairs,
        "related": related,
        "logits": logits.tolist(),
        "loss": loss.item(),
        "parameters": [describe(name, *made) for name, made in p.made.items()],
    }


print(json.dumps([case("Gohr", gohr), case("DBitNet", dbitnet)]))

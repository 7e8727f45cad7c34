"""The papers' networks as a researcher would write them in PyTorch, and how fast they run.

Usage: python bench/torch_networks.py NAME DEVICE MODE SECONDS

It prints samples a second as JSON, or for `matmul` operations a second. Each batch is ready on the
device, and no loss is read back.
"""

import json
import sys
import time
from collections.abc import Callable
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

BITS, PAIRS = 64, 5000
LETTERS, ROW, ROWS, DOMAINS = 26, 100, 32, 4


def head(*widths: int) -> nn.Module:
    hidden = (
        nn.Sequential(nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), nn.ReLU())
        for inputs, outputs in pairwise(widths)
    )
    return nn.Sequential(nn.Flatten(), *hidden, nn.Linear(widths[-1], 1), nn.Flatten(0))


class Residual(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


def gohr(bits: int = BITS, channels: int = 4) -> nn.Module:
    def layer(inputs: int, taps: int) -> nn.Module:
        convolution = nn.Conv1d(inputs, 32, taps, padding=taps // 2)
        return nn.Sequential(convolution, nn.BatchNorm1d(32), nn.ReLU())

    blocks = (Residual(layer(32, 3), layer(32, 3)) for _ in range(10))
    stem = nn.Unflatten(1, (channels, -1)), layer(channels, 1)
    return nn.Sequential(*stem, *blocks, head(32 * bits // channels, 64, 64))


def dbitnet(bits: int = BITS) -> nn.Module:
    def block(inputs: int, channels: int, dilation: int) -> nn.Module:
        wide = nn.Conv1d(inputs, channels, 2, dilation=dilation)
        narrow = Residual(nn.ZeroPad1d((1, 0)), nn.Conv1d(channels, channels, 2), nn.ReLU())
        norms = [nn.BatchNorm1d(channels) for _ in range(2)]
        return nn.Sequential(wide, nn.ReLU(), norms[0], narrow, norms[1])

    widths = [1, *range(32, 32 + 16 * (bits.bit_length() - 3), 16)]
    blocks = (block(*shape, (bits >> n) - 1) for n, shape in enumerate(pairwise(widths), 1))
    top = head(widths[-1] * (len(widths) + 3), 256, 256, 64)
    return nn.Sequential(nn.Unflatten(1, (1, -1)), *blocks, top)


class Generator(nn.Module):
    """Channels come last, which makes each convolution of width 1 a matrix product."""

    def __init__(self) -> None:
        super().__init__()

        def layer(inputs: int, outputs: int, bias: bool = True) -> nn.Module:
            return nn.Sequential(nn.Linear(inputs, outputs, bias), nn.LayerNorm([ROW, outputs]))

        def block() -> nn.Module:
            return Residual(layer(512, 512, False), nn.ReLU(), layer(512, 512, False))

        widening = (layer(*shape) for shape in pairwise([512 + DOMAINS, 64, 128, 256, 512]))
        parts = [*widening, *(block() for _ in range(5)), layer(512, LETTERS)]
        self.layers = nn.Sequential(*(nn.Sequential(part, nn.ReLU()) for part in parts))
        self.letters = nn.Linear(LETTERS, 256, bias=False)
        self.positions = nn.Parameter(torch.randn(ROW, 256))

    def forward(self, letters_and_label: Tensor) -> Tensor:
        letters, label = letters_and_label.split([LETTERS, DOMAINS], 2)
        positions = self.positions.expand(len(letters), -1, -1)
        return self.layers(torch.cat([self.letters(letters), positions, label], 2)).flatten(0, 1)


def task(name: str) -> tuple[nn.Module, Tensor, Callable[[Tensor], Tensor]]:
    """A network, a batch, and the loss of an output."""
    if name == "ucgan":
        letters, label = torch.randint(LETTERS, [ROWS, ROW]), torch.randint(DOMAINS, [ROWS, 1])
        given = [F.one_hot(letters, LETTERS), F.one_hot(label.expand(-1, ROW), DOMAINS)]
        wanted = letters.flatten()
        return Generator(), torch.cat(given, 2).float(), lambda got: F.cross_entropy(got, wanted)
    bits, related = torch.randn(PAIRS, BITS).sign(), torch.rand(PAIRS).round()
    network = gohr() if name == "gohr" else dbitnet()
    return network, bits, lambda got: F.binary_cross_entropy_with_logits(got, related)


def rate(step: Callable[[], object], count: int, device: str, seconds: float) -> float:
    wait = torch.cpu.synchronize if device == "cpu" else torch.cuda.synchronize
    for _ in range(2 if device == "cpu" else 5):
        step()
    wait()
    start, steps = time.perf_counter(), 0
    while time.perf_counter() - start < seconds:
        step()
        steps += 1
    wait()
    return steps * count / (time.perf_counter() - start)


def measure(name: str, device: str, mode: str, seconds: float) -> dict[str, float]:
    """`mode` is `eager`, or one of torch.compile's."""
    if name == "matmul":
        matrix = torch.rand(1024, 1024, device=device)
        return {"flops": rate(lambda: matrix @ matrix, 2 * 1024**3, device, seconds)}
    torch.backends.cudnn.benchmark = True
    with torch.device(device):
        network, batch, loss_of = task(name)
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    forward = network if mode == "eager" else torch.compile(network, mode=mode)
    precision = torch.autocast("cuda", torch.bfloat16, enabled=device != "cpu")

    def train() -> None:
        with precision:
            loss = loss_of(forward(batch))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()

    def infer() -> None:
        with precision, torch.inference_mode():
            forward(batch)

    training = rate(train, len(batch), device, seconds)
    network.eval()
    return {"train": training, "infer": rate(infer, len(batch), device, seconds)}


if __name__ == "__main__":
    name, device, mode, seconds = sys.argv[1:]
    print(json.dumps(measure(name, device, mode, float(seconds))))

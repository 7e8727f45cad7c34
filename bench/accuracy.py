"""How long our default model takes to reach the paper's accuracy, and how far the paper's own
networks get in 20 times as long."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from product import Row, cipherlens, output, table_rows
from torch_networks import PAIRS, dbitnet, gohr

# Rows that the paper trains from scratch, with the channels that it gives Gohr's network.
ROWS = {"simon32-r9": 4, "speck32-r7": 4, "xtea-r4": 4, "aes-r3": 32}
FACTOR = 20
TEST_PAIRS = 20_000
PAPER_EPOCH = 9_000_000


@dataclass
class Data:
    bits: Tensor
    related: Tensor


def our_time(row: dict[str, Any], device: str) -> tuple[float, float]:
    """Doubles a budget until it is enough. The last run counts, start-up and test included."""
    with TemporaryDirectory() as folder:
        for pairs in (25_000 << doublings for doublings in range(8)):
            budget = f"--pairs {pairs} --search-pairs {pairs // 10} --trials {TEST_PAIRS}"
            start = time.perf_counter()
            result = cipherlens(
                f"train neuralcpa {row['cipher']} --rounds {row['rounds']} {budget} "
                f"--device {device} --out {folder}/{pairs}"
            )
            if result["accuracy_interval"][0] >= row["paper_accuracy"]:
                return time.perf_counter() - start, result["accuracy"]
    raise RuntimeError(f"{row['name']} did not reach the paper's accuracy")


def labelled(row: dict[str, Any], count: int, device: str) -> Data:
    """Under the shipped model's demonstration key. Making them is not timed."""
    rng, difference = np.random.default_rng(), np.frombuffer(bytes.fromhex(row["difference"]), "B")
    related = rng.integers(2, size=count, dtype=bool)
    blocks = rng.integers(256, size=(count, 2, len(difference)), dtype=np.uint8)
    blocks[related, 1] = blocks[related, 0] ^ difference
    options = ["--rounds", row["rounds"], "--key", cipherlens(f"inspect {row['name']}")["key"]]
    lines = blocks.tobytes().hex("\n", len(difference))
    lines = output("cipherlens", "encrypt", row["cipher"], "--hex", *options, given=lines)
    bits = np.unpackbits(np.frombuffer(bytes.fromhex(lines), "B")).reshape(count, -1)
    return Data(torch.tensor(bits, device=device), torch.tensor(related, device=device))


def accuracy_after(
    seconds: float, network: nn.Module, rate: float, train: Data, test: Data
) -> float:
    """By the paper's recipe. Gohr's network, at the higher rate, follows a cosine."""
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=1e-5, fused=True)
    floor = 1e-4 if rate > 1e-3 else rate
    period = 10 * PAPER_EPOCH // PAIRS
    schedule = torch.optim.lr_scheduler.CosineAnnealingWarmRestarts(optimiser, period, 1, floor)
    start = time.perf_counter()
    while time.perf_counter() - start < seconds:
        batch = torch.randint(len(train.bits), [PAIRS], device=train.bits.device)
        logits = network(train.bits[batch] * 2.0 - 1)
        optimiser.zero_grad()
        F.binary_cross_entropy_with_logits(logits, train.related[batch].float()).backward()
        optimiser.step()
        schedule.step()
    # Still in training mode, since so short a run's running statistics lag behind its weights.
    with torch.no_grad():
        logits = torch.cat([network(bits * 2.0 - 1) for bits in test.bits.split(PAIRS)])
    return ((logits > 0) == test.related).float().mean().item()


def rows(device: str) -> Iterator[Row]:
    """Our time to the paper's accuracy, and PyTorch's accuracy after 20 times that."""
    for row in (row for row in table_rows() if row["name"] in ROWS):
        seconds, ours = our_time(row, device)
        count = 2_000_000 if device == "cpu" else PAPER_EPOCH
        train, test = labelled(row, count, device), labelled(row, TEST_PAIRS, device)
        bits = test.bits.shape[1]
        peers = {"Gohr": (gohr(bits, ROWS[row["name"]]), 2e-3), "DBitNet": (dbitnet(bits), 1e-3)}
        reached = {
            name: f"{accuracy_after(FACTOR * seconds, network.to(device), rate, train, test):.3f}"
            for name, (network, rate) in peers.items()
        }
        yield {
            "Row": row["name"],
            "Paper": f"{row['paper_accuracy']:.3f}",
            "Cipherlens": f"{ours:.3f} in {seconds:.2f} s",
            **reached,
        }

"""Times Cipherlens beside its peers, on this machine and in one run, and prints Markdown tables."""

import argparse
import json
import sys
import time
from collections.abc import Callable, Iterator
from tempfile import TemporaryDirectory

from tabulate import tabulate

import accuracy
import browser
import commands
import crack
import numpy_pairs
from product import ROOT, Row, cipherlens, output, table_rows, times

SECONDS = 3


def pytorch(name: str, device: str, mode: str) -> dict[str, float]:
    script = ROOT / "bench/torch_networks.py"
    return json.loads(output(sys.executable, script, name, device, mode, SECONDS))


def macs(name: str) -> int:
    """The multiply-adds of one sample's forward pass."""
    if name == "ucgan":
        return cipherlens("inspect ucgan-paper")["macs"]
    with TemporaryDirectory() as folder:
        budget = f"--pairs 100 --epochs 1 --trials 1 --device cpu --out {folder}/weights"
        cipherlens(f"train neuralcpa speck32 --rounds 5 --model {name} {budget}")
        return cipherlens(f"inspect {folder}/weights")["macs"]


def networks(device: str) -> Iterator[Row]:
    """Samples a second. On a GPU, PyTorch's figure is that of its fastest mode."""
    modes = ["eager"] if device == "cpu" else ["eager", "default", "reduce-overhead"]
    peak = 0.0
    if device == "cpu":
        ours = cipherlens(f"bench matmul --device cpu --seconds {SECONDS}")["matmul"]
        peak = max(ours["flops"], pytorch("matmul", device, "eager")["flops"])
    for name in "gohr", "dbitnet", "ucgan":
        report = cipherlens(f"bench {name} --device {device} --seconds {SECONDS}")
        peer = {mode: pytorch(name, device, mode) for mode in modes}
        for work, products in ("train", 3), ("infer", 1):
            rate, mode = report[name][work], max(peer, key=lambda mode: peer[mode][work])
            share = f"{2 * products * macs(name) * rate / peak:.0%}" if peak else None
            yield {
                "Work": f"{name}, {work}",
                "Cipherlens": f"{rate:,.0f}",
                "PyTorch": f"{peer[mode][work]:,.0f}",
                "Ratio": times(rate / peer[mode][work]),
                **({"Share of peak": share} if share else {"Its mode": mode}),
                "On": report["hardware"],
            }


def pairs(_device: str) -> Iterator[Row]:
    """Millions of labelled pairs a second, on one thread. NumPy gets its best batch size."""

    def rate(make: Callable[[int], object], count: int) -> float:
        start, made = time.perf_counter(), 0
        while time.perf_counter() - start < 0.3:
            make(count)
            made += count
        return made / (time.perf_counter() - start)

    for cipher, ours in cipherlens("bench pairs --device cpu --seconds 0.3")["pairs"].items():
        rounds = max(row["rounds"] for row in table_rows() if row["cipher"] == cipher)
        peer = max(rate(numpy_pairs.source(cipher, rounds), count) for count in (5000, 50_000))
        yield {
            "Cipher": f"{cipher}, {rounds} rounds",
            "Cipherlens": f"{ours / 1e6:.0f}",
            "NumPy": f"{peer / 1e6:.1f}",
            "Ratio": times(ours / peer),
        }


TABLES: dict[str, Callable[[str], Iterator[Row]]] = {
    "networks": networks,
    "pairs": pairs,
    "accuracy": accuracy.rows,
    "browser": browser.rows,
    "commands": commands.rows,
    "crack": crack.beside_subbreaker,
    "crack-accuracy": crack.accuracy,
    "table": commands.table,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=TABLES)
    parser.add_argument("--device", default="cpu", help="cpu, cuda or cuda:N")
    arguments = parser.parse_args()
    for name in arguments.tables:
        rows = list(TABLES[name](arguments.device))
        table = tabulate(rows, "keys", "github", disable_numparse=True)
        print(f"## {name}\n\n{TABLES[name].__doc__}\n\n{table}\n", flush=True)


if __name__ == "__main__":
    main()

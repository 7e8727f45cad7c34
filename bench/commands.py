"""Whole commands, as a user would run them, on small and large inputs."""

import os
import random
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from product import ROOT, Row, output

KEY = "--key 0123456789abcdef"


def timed(label: str, command: str, out: str = os.devnull) -> Row:
    """GNU time measures memory, since a child of this process would start at this one's peak."""
    with TemporaryDirectory() as folder:
        start = time.perf_counter()
        output("sh", "-c", f"env time -f %M -o {folder}/peak cipherlens {command} > {out}")
        seconds, kilobytes = time.perf_counter() - start, int(Path(folder, "peak").read_text())
    return {"Work": label, "Seconds": f"{seconds:.3g}", "Peak MB": f"{kilobytes / 1000:.0f}"}


def rows(device: str) -> Iterator[Row]:
    """One run each, from start to exit."""
    passage, on = (ROOT / "shared/data/passage.txt").read_text(), f"--device {device}"
    with TemporaryDirectory() as folder:
        plain, secret = Path(folder, "plain"), Path(folder, "secret")
        plain.write_text(passage[:600])
        yield timed(
            "Start-up: `encrypt` a paragraph", f"encrypt vigenere {plain} --key defg", f"{secret}"
        )
        for model in "ucgan-compact", "ucgan-paper":
            yield timed(f"`decrypt` it with `{model}`", f"decrypt {secret} --weights {model} {on}")
        yield timed("`crack` it", f"crack {secret}")

        for megabytes in 10, 100:
            plain.write_text(passage * (megabytes * 10**6 // len(passage)))
            for cipher, key in ("speck32", KEY), ("vigenere", "--key defg"):
                what = f"{megabytes} MB, {cipher}"
                yield timed(f"`encrypt` {what}", f"encrypt {cipher} {plain} {key}", f"{secret}")
                yield timed(f"`decrypt` {what}", f"decrypt {cipher} {secret} {key}")
            weights = "--weights ucgan-compact"
            yield timed(f"`decrypt` {megabytes} MB, `ucgan-compact`", f"decrypt {secret} {weights}")

        for lines in 10**6, 10**7:
            secret.write_text(random.randbytes(8 * lines).hex("\n", 8))
            yield timed(f"`score` {lines:,} lines", f"score {secret} --weights speck32-r7 {on}")

        yield timed("`recover` 8 rounds of SPECK32", f"recover speck32 --rounds 8 {on}")
        train = f"train neuralcpa speck32 --rounds 6 --trials 1000 {on} --force --out {plain}"
        for pairs in 10**6, 10**7:
            yield timed(f"Train `fast` on {pairs:,} pairs", f"{train} --pairs {pairs}")
        yield timed(
            "Train `gohr` on 200,000 pairs", f"{train} --model gohr --pairs 100000 --epochs 2"
        )


def table(device: str) -> Iterator[Row]:
    """Every model of the NeuralCPA table, trained and measured from nothing."""
    choice = "auto" if device == "cuda" else device
    with TemporaryDirectory() as folder:
        yield timed("`table`", f"table --out {folder} --device {choice}")

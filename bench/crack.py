"""`crack` on passages that its model has not seen, alone and beside subbreaker.

BROWN names a corpus to draw them from. PUBLISHED names a file of real ciphertexts, one JSON object a
line with `ciphertext` and `plaintext`. TEXTS is the number of passages for each row.
"""

import json
import os
import random
import re
import resource
import string
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from statistics import NormalDist, fmean, stdev

from subbreaker import Breaker

from product import ROOT, Row, output

CORPUS = Path(os.environ.get("BROWN") or ROOT / "shared/data/passage.txt")
ALPHABET = string.ascii_lowercase
LENGTHS = 32, 64, 128, 256, 512
SEED = 1


@dataclass
class Case:
    plaintext: str
    ciphertext: str


@dataclass
class Attempt:
    wrong: float
    seconds: float
    confident: bool = False


def letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())


def share_wrong(reading: str, case: Case) -> float:
    return fmean(a != b for a, b in zip(letters(reading), letters(case.plaintext), strict=True))


@cache
def words() -> list[str]:
    return re.findall("[a-z]+", CORPUS.read_text().lower().replace("'", ""))


def passage(length: int, rng: random.Random) -> str:
    """From the start of a word, and cut off after exactly `length` letters."""
    start = rng.randrange(len(words()))
    text = " ".join(words()[(start + at) % len(words())] for at in range(length))
    return "".join(re.findall(" ?[a-z]", text)[:length])


def substitution(length: int, rng: random.Random) -> Case:
    text = passage(length, rng)
    return Case(text, text.translate(str.maketrans(ALPHABET, "".join(rng.sample(ALPHABET, 26)))))


def vigenere(letters_each: int, rng: random.Random) -> Case:
    key = rng.choices(range(26), k=rng.randint(2, 30))
    text = passage(letters_each * len(key), rng)
    shifts = iter(key * letters_each)
    return Case(
        text, re.sub("[a-z]", lambda x: ALPHABET[ALPHABET.index(x[0]) - next(shifts)], text)
    )


def draw(make: Callable[[int, random.Random], Case], size: int, usual_count: int) -> list[Case]:
    rng = random.Random(f"{SEED} {make.__name__} {size}")
    return [make(size, rng) for _ in range(int(os.environ.get("TEXTS") or usual_count))]


def unspaced(cases: list[Case]) -> list[Case]:
    return [Case(case.plaintext, letters(case.ciphertext)) for case in cases]


def ours(case: Case) -> Attempt:
    """The whole process is timed, with the loading of its model."""

    def clock() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = clock()
    found = json.loads(
        output("cipherlens", "crack", "--json", "--seed", SEED, given=case.ciphertext)
    )
    return Attempt(share_wrong(found["plaintext"], case), clock() - start, found["confident"])


def theirs(breaker: Breaker, case: Case) -> Attempt:
    """Only the search is timed, with its default settings."""
    start = time.process_time()
    reading = breaker.break_cipher(case.ciphertext).plaintext
    return Attempt(share_wrong(reading, case), time.process_time() - start)


def mean_wrong(attempts: list[Attempt]) -> str:
    shares = [attempt.wrong for attempt in attempts]
    margin = NormalDist().inv_cdf(0.975) * stdev(shares) / len(shares) ** 0.5
    return f"{100 * fmean(shares):.2f} ± {margin:.2%}"


def mean_seconds(attempts: list[Attempt]) -> str:
    return f"{fmean(attempt.seconds for attempt in attempts):.2f}"


def beside_subbreaker(_device: str) -> Iterator[Row]:
    """Substitution: letters wrong, and CPU seconds a text. subbreaker makes no use of spaces."""
    with files("subbreaker").joinpath("quadgram/EN.json").open() as quadgrams:
        breaker = Breaker(quadgrams)
    random.seed(SEED)
    for length in LENGTHS:
        # On a short text, subbreaker can run through all of its 10,000 restarts.
        cases = draw(substitution, length, {32: 30, 64: 10}.get(length, 100))
        solvers = {
            "With spaces": [ours(case) for case in cases],
            "Without": [ours(case) for case in unspaced(cases)],
            "subbreaker": [theirs(breaker, case) for case in cases],
        }
        row = {name: f"{mean_wrong(it)}, {mean_seconds(it)} s" for name, it in solvers.items()}
        yield {"Letters": str(length), "Texts": str(len(cases)), **row}


def groups() -> Iterator[tuple[str, list[Case]]]:
    for make, sizes, name in (
        (substitution, LENGTHS, "Substitution, {} letters"),
        (vigenere, (5, 10), "Vigenère, {} letters a key letter"),
    ):
        for size in sizes:
            cases = draw(make, size, 100)
            yield name.format(size), cases
            yield name.format(size) + ", no spaces", unspaced(cases)
    if published := os.environ.get("PUBLISHED"):
        entries = map(json.loads, Path(published).read_text().splitlines())
        yield "Published", [Case(entry["plaintext"], entry["ciphertext"]) for entry in entries]


def accuracy(_device: str) -> Iterator[Row]:
    """No cipher is named. A confident answer counts as right with 98% of its letters."""
    for name, cases in groups():
        attempts = [ours(case) for case in cases]
        confident = [attempt for attempt in attempts if attempt.confident]
        yield {
            "Ciphertexts": name,
            "Texts": str(len(cases)),
            "Letters wrong": mean_wrong(attempts),
            "Exact": str(sum(attempt.wrong == 0 for attempt in attempts)),
            "Confident": str(len(confident)),
            "Of those, right": str(sum(attempt.wrong <= 0.02 for attempt in confident)),
            "CPU seconds": mean_seconds(attempts),
        }

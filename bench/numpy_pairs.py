"""Labelled pairs from the 14 ciphers in vectorised NumPy, as the rows of bits that a network reads.

A block is an array of words, `[word, sample]`, in the order of its hex string. Round keys are
random, since a key schedule runs once for any number of pairs.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Words = NDArray[Any]
Encrypt = Callable[[Words, Words], Sequence[Words]]


def left(word: Words, turn: int) -> Words:
    bits = 8 * word.itemsize
    return word << turn % bits | word >> -turn % bits


def simon(block: Words, keys: Words) -> Sequence[Words]:
    x, y = block
    for k, *_ in keys:
        x, y = y ^ left(x, 1) & left(x, 8) ^ left(x, 2) ^ k, x
    return x, y


def speck(block: Words, keys: Words) -> Sequence[Words]:
    (x, y), (alpha, beta) = block, (7, 2) if block.itemsize == 2 else (8, 3)
    for k, *_ in keys:
        x = left(x, -alpha) + y ^ k
        y = left(y, beta) ^ x
    return x, y


def lea(block: Words, keys: Words) -> Sequence[Words]:
    a, b, c, d = block
    for t0, t1, t2, t3 in keys:
        sums = (a ^ t0) + (b ^ t1), (b ^ t2) + (c ^ t1), (c ^ t3) + (d ^ t1)
        a, b, c, d = left(sums[0], 9), left(sums[1], -5), left(sums[2], -3), a
    return a, b, c, d


def hight(block: Words, keys: Words) -> Sequence[Words]:
    def f(x: Words, *turns: int) -> Words:
        return left(x, turns[0]) ^ left(x, turns[1]) ^ left(x, turns[2])

    def whiten(x: list[Words], k: Words) -> list[Words]:
        return [x[0], x[1] ^ k[3], x[2], x[3] + k[2], x[4], x[5] ^ k[1], x[6], x[7] + k[0]]

    x = whiten(list(block), keys[0])
    for k in keys:
        x[0], x[2] = x[0] ^ f(x[1], 1, 2, 7) + k[3], x[2] + (f(x[3], 3, 4, 6) ^ k[2])
        x[4], x[6] = x[4] ^ f(x[5], 1, 2, 7) + k[1], x[6] + (f(x[7], 3, 4, 6) ^ k[0])
        x = x[1:] + x[:1]
    return whiten(x[-1:] + x[:-1], keys[-1])


def tea(block: Words, keys: Words) -> Sequence[Words]:
    (a, b), (k0, k1, k2, k3) = block, keys[0]
    for total, *_ in keys:
        a = a + ((b << 4) + k0 ^ b + total ^ (b >> 5) + k1)
        b = b + ((a << 4) + k2 ^ a + total ^ (a >> 5) + k3)
    return a, b


def xtea(block: Words, keys: Words) -> Sequence[Words]:
    a, b = block
    for first, second, *_ in keys:
        a = a + ((b << 4 ^ b >> 5) + b ^ first)
        b = b + ((a << 4 ^ a >> 5) + a ^ second)
    return a, b


# The usual lookups for PRESENT and AES. What they hold does not change what a lookup costs.
TABLES = np.random.default_rng(0).integers(2**64, size=(8, 256), dtype=np.uint64)
T_TABLES = TABLES[:4].astype(np.uint32)


def present(block: Words, keys: Words) -> Sequence[Words]:
    (state,) = block
    for k, *_ in keys:
        octets = state.view(np.uint8)
        state = k
        for index, table in enumerate(TABLES):
            state = state ^ table.take(octets[index::8])
    return (state,)


def aes(block: Words, keys: Words) -> Sequence[Words]:
    columns = list(block)
    for key in keys:
        octets = [column.view(np.uint8) for column in columns]
        columns = list(key)
        for column in range(4):
            for row, table in enumerate(T_TABLES):
                columns[column] = columns[column] ^ table.take(octets[(column + row) % 4][row::4])
    return columns


def katan(block: Words, keys: Words) -> Sequence[Words]:
    (s,) = block
    for ka, kb, irregular, _ in keys:
        fa = s >> 26 ^ s >> 27 & s >> 24 ^ s >> 22 & irregular ^ ka
        fb = s >> 7 ^ s >> 12 & s >> 10 ^ s >> 8 & s >> 3 ^ kb
        s = left(s, 1) ^ fa & 1 ^ (fb & 1) << 19
    return (s,)


def chacha(block: Words, keys: Words) -> Sequence[Words]:
    a, b, c = (np.broadcast_to(keys[0][:, None], block.shape) for _ in range(3))
    d = block
    for index in range(len(keys)):
        for turn_d, turn_b in (16, 12), (8, 7):
            a = a + b
            d = left(d ^ a, turn_d)
            c = c + d
            b = left(b ^ c, turn_b)
        slant = 1 if index % 2 else -1
        b, c, d = np.roll(b, slant, 0), np.roll(c, 2, 0), np.roll(d, -slant, 0)
    return list(a)


@dataclass
class Cipher:
    encrypt: Encrypt
    word: type[np.unsignedinteger[Any]]
    words: int


CIPHERS = {
    "simon32": Cipher(simon, np.uint16, 2),
    "simon64": Cipher(simon, np.uint32, 2),
    "simon128": Cipher(simon, np.uint64, 2),
    "speck32": Cipher(speck, np.uint16, 2),
    "speck64": Cipher(speck, np.uint32, 2),
    "speck128": Cipher(speck, np.uint64, 2),
    "lea": Cipher(lea, np.uint32, 4),
    "hight": Cipher(hight, np.uint8, 8),
    "xtea": Cipher(xtea, np.uint32, 2),
    "tea": Cipher(tea, np.uint32, 2),
    "present": Cipher(present, np.uint64, 1),
    "aes": Cipher(aes, np.uint32, 4),
    "katan32": Cipher(katan, np.uint32, 1),
    "chacha20": Cipher(chacha, np.uint32, 4),
}


def source(name: str, rounds: int) -> Callable[[int], tuple[Words, Words]]:
    """A function from a count to that many rows of bits, and their labels."""
    cipher, rng = CIPHERS[name], np.random.default_rng()

    def draw(*shape: int) -> Words:
        count = int(np.prod(shape))
        words = rng.bit_generator.random_raw(count * cipher.word().itemsize // 8 + 1)
        return words.view(cipher.word)[:count].reshape(shape)

    keys, difference = draw(rounds, 4), draw(cipher.words, 1)

    def labelled(count: int) -> tuple[Words, Words]:
        related, blocks = rng.integers(2, size=count, dtype=bool), draw(cipher.words, 2, count)
        np.copyto(blocks[:, 1], blocks[:, 0] ^ difference, where=related)
        words = cipher.encrypt(blocks.reshape(cipher.words, -1), keys)
        pairs = np.stack([word[half * count :][:count] for half in (0, 1) for word in words], 1)
        return np.unpackbits(pairs.byteswap().view(np.uint8)).reshape(count, -1), related

    return labelled

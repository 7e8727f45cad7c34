"""The UC-GAN paper's networks and losses in PyTorch, as a check on the Rust ones.

Usage: python tests/reference/ucgan.py shared/tests/data/ucgan-reference.safetensors

It uses PyTorch's own convolutions, layer norm and second-order gradients, none of which the Rust
code has. To keep the fixture small, weights and noise are read off one short cycle of random
numbers, and each output and gradient is stored as a digest.
"""

import math
import sys
import zlib
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import Tensor

LETTERS, ROW = 26, 100
WIDTH, BLOCKS, EMBEDDING = 32, 2, 3
KEYS = [[0], [3], [5, 11, 20]]
PERIOD = 3

torch.manual_seed(0)
torch.set_default_dtype(torch.float64)
CYCLE = (2 * torch.rand(997) - 1).float().double()
SHIFTS = torch.tensor([[key[at % len(key)] for at in range(ROW)] for key in KEYS])
SKEWED = torch.multinomial(0.8 ** torch.arange(LETTERS), len(KEYS) * 20 * ROW, replacement=True)
ROWS = (SKEWED.view(len(KEYS), -1, ROW) + SHIFTS[:, None]) % LETTERS  # [domain, row, position]

Terms = list[tuple[float, Tensor]]


def numbers(name: str, *shape: int) -> Tensor:
    start = zlib.crc32(name.encode())
    return CYCLE[(start + torch.arange(math.prod(shape))) % len(CYCLE)].view(shape)


def digest(values: Tensor) -> Tensor:
    """The length, and four projections, each of which depends on every number and its place."""
    flat = values.detach().flatten()
    return torch.stack([flat.norm(), *(flat @ numbers(name, len(flat)) for name in "abcd")])


class Module:
    """Makes each parameter on first use, in the name and layout of a weights file."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.parameters: dict[str, Tensor] = {}

    def parameter(self, name: str, *shape: int) -> Tensor:
        name = f"{self.prefix}.{name}"
        values = numbers(name, *shape) / 2 + name.endswith("gain")
        return self.parameters.setdefault(name, values.requires_grad_())

    def convolve(
        self,
        name: str,
        x: Tensor,
        outputs: int,
        width: int = 1,
        stride: int = 1,
        padding: int = 0,
        has_bias: bool = True,
    ) -> Tensor:
        weight = self.parameter(f"{name}.linear.weight", width, x.shape[1], outputs)
        bias = self.parameter(f"{name}.linear.bias", outputs) if has_bias else None
        return F.conv1d(x, weight.permute(2, 1, 0), bias, stride, padding)

    def normalise(self, name: str, x: Tensor) -> Tensor:
        gain, shift = (
            self.parameter(f"{name}.norm.{part}", x.shape[2], x.shape[1]).T
            for part in ("gain", "shift")
        )
        return F.layer_norm(x, x.shape[1:], gain, shift)


class Generator(Module):
    """Tensors are [row, channel, position]."""

    def __init__(self, labels: int = 0, halvings: Sequence[int] = (8, 4, 2, 1)) -> None:
        super().__init__("generator")
        self.labels, self.halvings = labels, halvings

    def positions(self) -> Tensor:
        return self.parameter("embedding.positions", ROW, EMBEDDING)

    def embed(self, letters: Tensor) -> Tensor:
        table = self.parameter("embedding.letters", LETTERS, EMBEDDING)
        return torch.cat([table.T @ letters, self.positions().T.expand(len(letters), -1, -1)], 1)

    def layer(self, name: str, x: Tensor, outputs: int, has_bias: bool = True) -> Tensor:
        return self.normalise(name, self.convolve(name, x, outputs, has_bias=has_bias))

    def logits(self, letters: Tensor, targets: Sequence[int] = (), network: int = 0) -> Tensor:
        x, name = self.embed(letters), f"networks.{network}"
        if self.labels:
            label = F.one_hot(torch.tensor(targets), self.labels)
            x = torch.cat([x, label[..., None].expand(-1, -1, x.shape[2])], 1)
        for index, divisor in enumerate(self.halvings):
            x = self.layer(f"{name}.widening.{index}", x, WIDTH // divisor).relu()
        for index in range(BLOCKS):
            inner = self.layer(f"{name}.blocks.{index}.0", x, WIDTH, has_bias=False).relu()
            x = (x + self.layer(f"{name}.blocks.{index}.1", inner, WIDTH, has_bias=False)).relu()
        return self.layer(f"{name}.output", x, LETTERS).relu()

    def __call__(self, letters: Tensor, targets: Sequence[int] = (), network: int = 0) -> Tensor:
        return self.logits(letters, targets, network).softmax(1)


class TiedGenerator(Generator):
    """After a row come probes: each letter at each key position. The norms do not count them."""

    def positions(self) -> Tensor:
        phases = torch.cat([torch.arange(ROW) % PERIOD, torch.arange(PERIOD * LETTERS) // LETTERS])
        return self.parameter("embedding.positions", PERIOD, EMBEDDING)[phases]

    def normalise(self, name: str, x: Tensor) -> Tensor:
        variance, mean = torch.var_mean(x[..., :ROW], (1, 2), correction=0, keepdim=True)
        gain, shift = (self.parameter(f"{name}.norm.{p}", x.shape[1], 1) for p in ("gain", "shift"))
        return (x - mean) / (variance + 1e-5).sqrt() * gain + shift


class Discriminator(Module):
    def __init__(self, prefix: str = "discriminator", is_ciphergan: bool = False) -> None:
        super().__init__(prefix)
        if is_ciphergan:
            self.stages = [(WIDTH // 4 << depth, 15, 2, 7) for depth in range(5)]
            self.head = (1, 15, 2, 7)
        else:
            shapes = [(8, 14, 6), (4, 14, 6), (2, 15, 7), (1, 11, 5)]
            self.stages = [(WIDTH // divisor, width, 2, pad) for divisor, width, pad in shapes]
            self.head = (1, 6, 1, 0)

    def features(self, x: Tensor) -> Tensor:
        x = x * 2 * (numbers("dropout", len(x), ROW, x.shape[1]) > 0).mT
        for index, stage in enumerate(self.stages):
            x = self.convolve(f"stages.{index}.convolution", x, *stage)
            x = F.leaky_relu(self.normalise(f"stages.{index}", x) if index else x, 0.02)
        return x

    def __call__(self, x: Tensor) -> Tensor:
        return self.convolve("realness", self.features(x), *self.head, has_bias=False)

    def fooling(self, fake: Tensor) -> Tensor:
        return (self(fake) - 1).square().mean()

    def adversarial(self, real: Tensor, fake: Tensor) -> Tensor:
        return (self.fooling(real.detach()) + self(fake.detach()).square().mean()) / 2

    def classification(self, x: Tensor, domains: Sequence[int]) -> Tensor:
        logits = self.convolve("domain", self.features(x), len(KEYS), 7, has_bias=False)
        return F.cross_entropy(logits.squeeze(2), torch.tensor(domains))

    def penalty(self, real: Tensor, fake: Tensor) -> Tensor:
        mixture = torch.lerp(fake, real, numbers("fractions", len(real), 1, 1).abs())
        mixture = mixture.detach().requires_grad_()
        (gradient,) = torch.autograd.grad(self(mixture).sum(), mixture, create_graph=True)
        return (gradient.flatten(1).norm(dim=1) - 1).square().mean()


def one_hot(rows: Tensor) -> Tensor:
    return F.one_hot(rows, LETTERS).double().mT


def first_rows(domains: Sequence[int]) -> Tensor:
    """Row n of the nth of `domains`."""
    return ROWS[list(domains), torch.arange(len(domains))]


def expect(case: str, terms: Terms, *modules: Module) -> dict[str, Tensor]:
    """Each term with its weight, and the gradient of their sum for every parameter it moves."""
    parameters = {name: p for module in modules for name, p in module.parameters.items()}
    total = torch.stack([weight * value for weight, value in terms]).sum()
    gradients = torch.autograd.grad(total, list(parameters.values()), retain_graph=True)
    named = zip(parameters, gradients, strict=True)
    expected = {f"{case}/{name}": digest(gradient) for name, gradient in named if gradient.any()}
    return expected | {f"{case}/terms": torch.tensor([[w, value.item()] for w, value in terms])}


def published() -> dict[str, Tensor]:
    generator, discriminator = Generator(labels=len(KEYS)), Discriminator()
    sources, targets = [0, 1, 2, 1], [2, 0, 1, 1]
    given = one_hot(first_rows(sources))
    output = generator(given, targets)
    real, fake = generator.embed(given), generator.embed(output)
    generator_terms = [
        (1.0, discriminator.fooling(fake)),
        (1.0, discriminator.classification(fake, targets)),
        (10.0, F.l1_loss(generator(output, sources), given)),
    ]
    discriminator_terms = [
        (1.0, discriminator.adversarial(real, fake)),
        (10.0, discriminator.penalty(real, fake)),
        (1.0, discriminator.classification(real.detach(), sources)),
    ]
    penalised = Discriminator()
    return {
        "published/output": digest(output.mT),
        "published/realness": digest(discriminator(real)),
        **expect("published/generator", generator_terms, generator),
        **expect("published/discriminator", discriminator_terms, discriminator),
        **expect("published/penalty", [(10.0, penalised.penalty(real, fake))], penalised),
    }


def ciphergan() -> dict[str, Tensor]:
    generator = Generator(halvings=(4, 2, 1))
    discriminators = [Discriminator(f"discriminator.{n}", is_ciphergan=True) for n in range(2)]
    given = [one_hot(first_rows([domain] * 2)) for domain in range(2)]
    generator_terms: Terms = []
    discriminator_terms: Terms = []
    for target, judge in enumerate(discriminators):
        source = 1 - target
        output = generator(given[source], network=target)
        cycle = (generator(output, network=source) - given[source]).abs().sum(1).mean()
        real, fake = generator.embed(given[target]), generator.embed(output)
        generator_terms += [(1, judge.fooling(fake)), (1, cycle)]
        discriminator_terms += [(1, judge.adversarial(real, fake)), (10, judge.penalty(real, fake))]
    return {
        **expect("ciphergan/generator", generator_terms, generator),
        **expect("ciphergan/discriminator", discriminator_terms, *discriminators),
    }


def pix2pix() -> dict[str, Tensor]:
    generator, discriminator = Generator(), Discriminator()
    given, wanted = (one_hot(first_rows([domain] * 2)) for domain in range(2))
    got = generator(given)
    real, fake = (torch.cat([generator.embed(given), generator.embed(x)], 1) for x in (wanted, got))
    terms = [(1.0, discriminator.fooling(fake)), (100.0, (got - wanted).abs().sum(1).mean())]
    adversarial = discriminator.adversarial(real, fake)
    return {
        **expect("pix2pix/generator", terms, generator),
        **expect("pix2pix/discriminator", [(1, adversarial)], discriminator),
    }


def trigram_frequencies(domain: int, phases: int) -> Tensor:
    """[phase, first, second, third]. Plaintext's are the same at every phase."""
    period, frequencies = len(KEYS[domain]), torch.zeros(phases, LETTERS, LETTERS, LETTERS)
    for phase in range(phases):
        trigrams = ROWS[domain].unfold(1, 3, 1)[:, phase % period :: period].flatten(0, 1)
        share = torch.tensor(1 / len(trigrams))
        frequencies[phase].index_put_(tuple(trigrams.T), share, accumulate=True)
    return frequencies


def balance(maps: Tensor) -> Tensor:
    for _ in range(3):
        maps = F.normalize(F.normalize(maps, p=1, dim=1), p=1, dim=2)
    return maps


def tuned() -> dict[str, Tensor]:
    """Half way through a run, where its schedules are concerned."""
    generator, critic = TiedGenerator(labels=len(KEYS)), Module("critic")
    sources, targets = [0, 0, 1, 2], [1, 2, 0, 0]
    probes = torch.arange(LETTERS).repeat(len(sources), PERIOD)
    output = generator(one_hot(torch.cat([first_rows(sources), probes], 1)), targets)
    tables = output[..., ROW:].mT

    uses, real, fake = [], [], []
    for table, source, target in zip(tables, sources, targets, strict=True):
        period = len(KEYS[source + target])
        sums = table.reshape(-1, period, LETTERS, LETTERS).sum(0)
        maps = F.normalize(sums + 0.01 / LETTERS, p=1, dim=2)
        uses.append(maps.sum(1))
        given, wanted = (trigram_frequencies(domain, period) for domain in (source, target))
        balanced = balance(maps)
        emphasis = (LETTERS * given.sum((2, 3))[..., None] + 0.01) ** -0.75
        balanced.register_hook(emphasis.mul)
        for phase in range(period):
            three_maps = (balanced[(phase + offset) % period] for offset in range(3))
            rewritten = torch.einsum("abc,ax,by,cz->xyz", given[phase], *three_maps)
            real.append(wanted[phase].flatten() / (period * len(sources)))
            fake.append(rewritten.flatten() / (period * len(sources)))

    use, real_trigrams, fake_trigrams = torch.cat(uses), torch.stack(real), torch.stack(fake)
    scores = critic.parameter("logits", *fake_trigrams.shape).sigmoid()
    back = generator.logits(one_hot(output[:2].argmax(1)), sources[:2])[..., ROW:]
    terms = [
        (1.0, (fake_trigrams * (scores - 1).square()).sum()),
        (0.03, F.cross_entropy(back, probes[:2])),
        (0.05, (use - 1 - use.log()).mean()),
        (0.005, torch.xlogy(tables, tables).sum(2).mean()),
    ]
    mistaken = (real_trigrams * (scores - 1).square() + fake_trigrams * scores.square()).sum()
    return {
        "tuned/output": digest(output[..., :ROW].mT),
        **expect("tuned/generator", terms, generator),
        **expect("tuned/critic", [(1, mistaken)], critic),
    }


if __name__ == "__main__":
    fixture = {"cycle": CYCLE, **published(), **ciphergan(), **pix2pix(), **tuned()}
    tensors = {name: values.float().contiguous() for name, values in fixture.items()}
    save_file(tensors | {"rows": ROWS.byte()}, sys.argv[1])

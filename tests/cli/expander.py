"""Writes Expander's circuit and witness files."""

import struct
from dataclasses import dataclass, field

M31 = 2**31 - 1
BN254 = 21888242871839275222246405745257275088548364400416034343698204186575808495617
GF2 = 2
RANDOM = "random"


@dataclass
class Public:
    index: int


@dataclass
class Segment:
    """A gate is its inputs, its output and its coefficient; a custom one has its type in front."""

    inputs: int
    outputs: int
    children: list = field(default_factory=list)
    mul: list = field(default_factory=list)
    add: list = field(default_factory=list)
    const: list = field(default_factory=list)
    custom: list = field(default_factory=list)


def numbers(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def listed(items):
    return numbers(len(items)) + b"".join(items)


def element(value, modulus):
    return value.to_bytes({BN254: 32, GF2: 1}.get(modulus, 4), "little")


def write_circuit(path, segments, layers, modulus=M31, publics=0, outputs=1, zeros=0):
    def gate(*wires, coefficient):
        if coefficient == RANDOM:
            return numbers(*wires) + b"\2"
        if isinstance(coefficient, Public):
            return numbers(*wires) + b"\3" + numbers(coefficient.index)
        return numbers(*wires) + b"\1" + element(coefficient, modulus)

    def segment(s):
        children = [numbers(child) + listed([numbers(*at) for at in places]) for child, places in s.children]
        plain = [
            listed([gate(*g[:-1], coefficient=g[-1]) for g in gates]) for gates in (s.mul, s.add, s.const)
        ]
        custom = [gate(kind, 1, x, out, coefficient=c) for kind, x, out, c in s.custom]
        return numbers(s.inputs, s.outputs) + listed(children) + b"".join(plain) + listed(custom)

    head = b"CIRCUIT6" + modulus.to_bytes(32, "little") + numbers(publics, outputs, zeros)
    path.write_bytes(head + listed([segment(s) for s in segments]) + listed([numbers(n) for n in layers]))
    return path


def write_witness(path, instances, modulus=M31, publics=0):
    head = numbers(len(instances), len(instances[0]) - publics, publics) + modulus.to_bytes(32, "little")
    path.write_bytes(head + b"".join(element(value, modulus) for values in instances for value in values))
    return path


def sample_circuit(path, modulus=M31, coefficient=3):
    """With f(x, y) = 3xy + x^5 + y + 7, it asserts that f(a, b) is the public input, and gives f(c, d)^2."""
    segments = [
        Segment(
            2,
            1,
            mul=[(0, 1, 0, coefficient % modulus)],
            const=[(0, 7 % modulus)],
            custom=[(12345, 0, 0, 1), (12346, 1, 0, 1)],
        ),
        Segment(4, 2, children=[(0, [(0, 0), (2, 1)])]),
        Segment(4, 4, children=[(1, [(0, 2)])], const=[(0, Public(0))]),
        Segment(4, 2, mul=[(3, 3, 1, 1)], add=[(2, 0, 1), (0, 0, modulus - 1)]),
        Segment(2, 2, add=[(0, 0, RANDOM), (1, 1, 1)]),
    ]
    return write_circuit(path, segments, [2, 3, 4], modulus, publics=1, outputs=2, zeros=1)


def sample_instances(count, modulus=M31):
    """Inputs that satisfy the sample circuit, and the lines of their outputs."""

    def f(x, y):
        return (3 * x * y + x**5 + y + 7) % modulus

    inputs = [[value % modulus for value in (n, -1 - n, 5 * n, n * n)] for n in range(count)]
    extension = ",0,0,0" if modulus == M31 else ""
    outputs = [f"0 {f(c, d) ** 2 % modulus}{extension}" for _, _, c, d in inputs]
    return [[a, b, c, d, f(a, b)] for a, b, c, d in inputs], outputs


def lookup_circuit(path, table, modulus=M31):
    """LogUp, in the form that Expander's compiler gives it. An instance has as many queries as the table has
    entries, and then how often each entry is queried. With a random a, it asserts that the sum of
    1 / (a - query) equals that of count / (a - entry).
    The fractions are added in pairs, so nothing is divided."""
    size, minus = len(table), modulus - 1
    fractions = 2 * size
    relay = Segment(
        fractions, 2 * fractions, add=[(i, i, 1) for i in range(fractions)], const=[(fractions, RANDOM)]
    )

    # Fraction i has its numerator on wire 2i, and its denominator on the next.
    terms = Segment(2 * fractions, 2 * fractions, add=[(fractions, 2 * i + 1, 1) for i in range(fractions)])
    for i, entry in enumerate(table):
        terms.add += [(i, 2 * i + 1, minus), (size + i, 2 * (size + i), minus)]
        terms.const += [(2 * i, 1), (2 * (size + i) + 1, -entry % modulus)]
    segments = [relay, terms, Segment(4, 2, mul=[(0, 3, 0, 1), (2, 1, 0, 1), (1, 3, 1, 1)])]
    while fractions > 1:
        fractions //= 2
        segments.append(
            Segment(4 * fractions, 2 * fractions, [(2, [(4 * i, 2 * i) for i in range(fractions)])])
        )
    return write_circuit(path, segments, [0, 1, *range(3, len(segments))], modulus, outputs=2, zeros=1)

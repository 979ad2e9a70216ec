"""Evaluates an Expander circuit gate by gate, apart from the product's reader and provers.

As a program, `expander_evaluator.py CIRCUIT WITNESS` writes a witness for the published Poseidon circuit.
"""

import io
import random
import sys
from pathlib import Path

from expander import M31, RANDOM, Public, element, write_witness

FIFTH_POWER = 12345


def read_layers(path):
    """Each layer's count of outputs and its gates. A gate is its factors, output and coefficient."""
    file = io.BytesIO(path.read_bytes()[8:])

    def number(size=8):
        return int.from_bytes(file.read(size), "little")

    def listed(read):
        return [read() for _ in range(number())]

    def gate(inputs):
        output, tag = number(), number(1)
        if tag == 1:
            return inputs, output, number(len(element(0, modulus)))
        return inputs, output, RANDOM if tag == 2 else Public(number())

    def custom_gate():
        repeats = 5 if number() == FIFTH_POWER else 1
        return gate(listed(number) * repeats)

    def segment():
        _, outputs = number(), number()
        children = listed(lambda: (number(), listed(lambda: (number(), number()))))
        gates = [gate([number() for _ in range(inputs)]) for inputs in (2, 1, 0) for _ in range(number())]
        return outputs, children, gates + listed(custom_gate)

    def flattened(index, first_input, first_output):
        _, children, gates = segments[index]
        for child, places in children:
            for inputs, outputs in places:
                yield from flattened(child, first_input + inputs, first_output + outputs)
        for factors, output, coefficient in gates:
            yield [first_input + wire for wire in factors], first_output + output, coefficient

    modulus = number(32)
    file.read(24)
    segments = listed(segment)
    return [(segments[index][0], list(flattened(index, 0, 0))) for index in listed(number)]


def values_before_randomness(layers, privates, modulus):
    """The inputs of the first layer with a random coefficient. No earlier layer may read a public input."""
    values = dict(enumerate(privates))
    for _, gates in layers:
        if any(coefficient == RANDOM for _, _, coefficient in gates):
            break
        outputs = {}
        for factors, output, coefficient in gates:
            product = coefficient
            for wire in factors:
                product *= values.get(wire, 0)
            outputs[output] = (outputs.get(output, 0) + product) % modulus
        values = outputs
    return values


def write_poseidon_witness(circuit, path, count):
    """An instance has 120 states of 16 values, and then the value that each must hash to."""
    layers, chance, instances = read_layers(circuit), random.Random(120), []
    for _ in range(count):
        states = [chance.randrange(M31) for _ in range(1920)]
        hashes = values_before_randomness(layers, states, M31)
        instances.append(states + [hashes[i] for i in range(120)] * 2)
    return write_witness(path, instances, publics=120)


if __name__ == "__main__":
    write_poseidon_witness(Path(sys.argv[1]), Path(sys.argv[2]), 8)

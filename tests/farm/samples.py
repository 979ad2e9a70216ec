"""Makes a sample of each stored format, with the program in the build folder.

    PYTHONPATH=tests/cli python3 tests/farm/samples.py tests/stored/N

A release that changes a format adds a folder. It never changes an earlier one, which it must still open.
"""

import hashlib
import re
import shutil
import sqlite3
import struct
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import expander
from farm import Farm, until
from go_module import CURVES, make_gnark_samples
from tools import proofmill, save, succeeds

PRIME = expander.BN254

# x · x = y and y · x = out − x − 5, over the wires 1, out, x and y. A term is a wire and its coefficient.
CUBE = [([(2, 1)], [(2, 1)], [(3, 1)]), ([(3, 1)], [(2, 1)], [(0, -5), (1, 1), (2, -1)])]
CUBE_WIRES = 4
YEAR_2100_MS = 4_102_444_800_000


def cube(x):
    return x**3 + x + 5


def element(value, prime=PRIME):
    return (value % prime).to_bytes(32, "little")


def write_container(path, magic, version, sections):
    body = b"".join(struct.pack("<IQ", number, len(data)) + data for number, data in enumerate(sections, 1))
    path.write_bytes(magic + struct.pack("<II", version, len(sections)) + body)
    return path


def write_r1cs(path):
    field = struct.pack("<I", 32) + PRIME.to_bytes(32, "little")
    header = field + struct.pack("<IIIIQI", CUBE_WIRES, 1, 0, 1, CUBE_WIRES, len(CUBE))
    rows = b"".join(
        struct.pack("<I", len(row)) + b"".join(struct.pack("<I", wire) + element(by) for wire, by in row)
        for constraint in CUBE
        for row in constraint
    )
    return write_container(path, b"r1cs", 1, [header, rows, expander.numbers(*range(CUBE_WIRES))])


def write_witness(folder, x, error=0):
    header = struct.pack("<I", 32) + PRIME.to_bytes(32, "little") + struct.pack("<I", CUBE_WIRES)
    values = b"".join(map(element, [1, cube(x) + error, x, x * x]))
    return write_container(folder / f"{x}.wtns", b"wtns", 2, [header, values])


def write_matrices(path):
    """As proofs/filecoin/matrices.hpp describes them. The adapter writes none but Filecoin's own."""
    prime = 0x73EDA753299D7D483339D80809A1D80553BDA402FFFE5BFEFFFFFFFF00000001
    inputs, dictionary = 2, [1, -1, -5]
    numbers, previous = [], inputs
    for row in (row for constraint in CUBE for row in constraint):
        numbers.append(len(row))
        for wire, coefficient in row:
            step = wire - previous
            numbers.append(2 * wire if wire < inputs else 2 * (2 * step if step >= 0 else -2 * step - 1) + 1)
            numbers.append(dictionary.index(coefficient))
            previous = previous if wire < inputs else wire
    head, chunk = b"PMFM" + struct.pack("<I", 1), bytes(numbers)
    footer = b"".join(element(value, prime) for value in dictionary)
    footer += expander.numbers(len(head + chunk)) + hashlib.sha256(chunk).digest()
    footer += expander.numbers(len(CUBE), inputs, CUBE_WIRES - inputs, 0, len(dictionary))
    path.write_bytes(head + chunk + footer + hashlib.sha256(footer).digest())


def make_gkr(folder):
    folder.mkdir()
    for name, modulus in (("m31", expander.M31), ("bn254", expander.BN254), ("gf2", expander.GF2)):
        circuit = expander.sample_circuit(folder / f"{name}.circuit", modulus)
        instances = expander.sample_instances(3, modulus)[0]
        witness = expander.write_witness(folder / f"{name}.witness", instances, modulus, 1)
        flags = "--public", folder / f"{name}.public", "--part-instances", 2, "--device", "cpu"
        succeeds(proofmill("gkr", "prove", circuit, witness, folder / f"{name}.proof", *flags))
    (folder / "keccak.messages").write_text("616263\n")
    files = (folder / f"keccak.{ending}" for ending in ("messages", "hashes", "proof"))
    succeeds(proofmill("gkr", "keccak", *files, "--device", "cpu"))


def make_hash_proof(sample):
    (sample / "abc").write_text("abc")
    succeeds(
        proofmill(
            "hash", "prove", "digest", "sha256", sample / "abc", sample / "abc.proof", "--device", "cpu"
        )
    )


def make_gnark_files(sample):
    """A key and a request with two commitments, as a farm stores them, and the files that check the proof."""
    with tempfile.TemporaryDirectory() as temporary:
        made = make_gnark_samples(Path(temporary))
        for curve in CURVES:
            (sample / "gnark" / curve).mkdir(parents=True)
            for name in ("key", "request", "vk.bin", "public.bin"):
                shutil.copy(made / f"{curve}-2" / name, sample / "gnark" / curve)


def run_farm(farm, sample):
    """Leaves jobs in each state, and a worker with its caches full."""
    key = farm.top / "cube.zkey"
    succeeds(proofmill("key", "dev-setup", write_r1cs(farm.top / "cube.r1cs"), key))
    succeeds(proofmill("key", "export", key, sample / "verification_key.json"))
    worker = farm.start().worker("old", data_dir=str(farm.top / "data"))
    farm.ask("circuit", "add", "cube", key)
    farm.ask("circuit", "add", "layered", sample / "gkr/m31.circuit")
    farm.ask("circuit", "add", "keccak", "--builtin", "keccak")

    def submit(job, circuit, *inputs, flags=()):
        # Names are stored as they are given, so they are given without this run's folder.
        folder = inputs[0].parent
        words = farm.command("submit", circuit, *(path.name for path in inputs), "--id", job, "--detach")
        succeeds(proofmill(*words[1:], *flags, cwd=folder))
        return job

    good = [write_witness(farm.top, x) for x in (2, 3)]
    farm.collect(submit("done", "cube", *good))
    farm.collect(submit("sharded", "cube", good[0], flags=("--shards", 2)))
    farm.collect(submit("failed", "cube", good[0], write_witness(farm.top, 4, error=1)))
    farm.collect(submit("layered", "layered", sample / "gkr/m31.witness"))
    until(lambda: len(list(farm.top.glob("data/prepared/*"))) == 3, "the key and its slices to be saved")
    farm.ask("circuit", "preload", "cube", "--optimised")
    farm.ask("circuit", "evict", "cube")
    farm.ask("node", "drain", "old")
    worker.terminate()
    worker.ends(0)
    (sample / "optimised").mkdir()
    shutil.move(next(farm.top.glob("data/prepared/*-optimised-*")), sample / "optimised")
    farm.ask("cancel", submit("cancelled", "cube", *good))
    submit("open", "cube", *good, flags=("--priority", "high"))
    submit("open-keccak", "keccak", sample / "gkr/keccak.messages")
    save(sample / "token.json", farm.ask("token", "create", "sample", "--role", "read"))
    farm.coordinator.terminate()
    farm.coordinator.ends(0)


def keep_state(farm, sample):
    """Without the credentials, which are PEM files, would expire, and belong in no repository."""
    with closing(sqlite3.connect(farm.state / "journal.sqlite")) as journal, journal:
        journal.execute("UPDATE jobs SET ended = ? WHERE ended IS NOT NULL", (YEAR_2100_MS,))
    backup = sample / "backup"
    succeeds(proofmill("backup", backup, "--config", farm.folder / "coordinator.toml"))
    first, *listed, last = (backup / "MANIFEST").read_text().splitlines()
    kept = [line for line in listed if re.search(r" (state/journal\.sqlite|state/blobs/|backup\.key)", line)]
    for line in set(listed) - set(kept):
        (backup / line.split()[1]).unlink()
    (backup / "MANIFEST").write_text("\n".join([first, *kept, last, ""]))
    identity = shutil.ignore_patterns("*.pem", "name", "lock")
    shutil.copytree(farm.top / "data", sample / "worker", ignore=identity)


def main(sample):
    sample.mkdir()
    write_matrices(sample / "cube.matrices")
    make_gkr(sample / "gkr")
    make_hash_proof(sample)
    make_gnark_files(sample)
    with tempfile.TemporaryDirectory() as top:
        farm = Farm(Path(top), None)
        try:
            run_farm(farm, sample)
            keep_state(farm, sample)
        finally:
            farm.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

"""gkr prove, gkr verify, gkr keccak and bench gkr."""

import json
import os
import random
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest
from expander import (
    BN254,
    GF2,
    M31,
    RANDOM,
    Public,
    Segment,
    lookup_circuit,
    sample_circuit,
    sample_instances,
    write_circuit,
    write_witness,
)
from expander_evaluator import write_poseidon_witness
from tools import DEVICE, ROOT, fails, proofmill, run, succeeds

PUBLISHED = {
    b"": "c5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470",
    b"abc": "4e03657aea45a94fc7d47ba826c8d667c0d1e6e33a64a036ec44f58fa12d6c45",
    b"\xcc": "eead6dbfc7340a56caedc044696a168870549a6a7f6f56961e84a54bd9970b8a",
    b"The quick brown fox jumps over the lazy dog": (
        "4d741b6f1eb29cb2a9b9911c82f56fa8d73b04959d3d9d222895df6c0b28aa15"
    ),
    b"\xa3" * 200: "3a57666b048777f2c953dc4456f45a2588e1cb6f2da760122d530ac2ce607d4a",
}


def prove(circuit, witness, proof, *flags):
    return proofmill("gkr", "prove", circuit, witness, proof, "--device", DEVICE, *flags)


def verify(*arguments):
    return proofmill("gkr", "verify", *arguments)


def keccak(folder, *flags):
    files = [folder / name for name in ("messages", "hashes", "proof")]
    return proofmill("gkr", "keccak", *files, "--device", DEVICE, *flags)


@pytest.fixture
def published():
    folder = ROOT.parent / "shared/data/expander"
    if not folder.is_dir():
        pytest.skip("Expander's published files are not in ../shared/data")
    return folder


@pytest.fixture
def sample(tmp_path):
    witness = write_witness(tmp_path / "witness", sample_instances(3)[0], publics=1)
    return sample_circuit(tmp_path / "circuit"), witness, tmp_path / "proof"


@pytest.mark.parametrize("modulus", [M31, BN254, GF2], ids=["m31", "bn254", "gf2"])
@pytest.mark.parametrize("flags", [(), ("--part-instances", 8)], ids=["whole", "in parts"])
def test_nested_segments_public_inputs_and_every_gate_give_the_right_outputs(tmp_path, modulus, flags):
    instances, outputs = sample_instances(37, modulus)
    circuit = sample_circuit(tmp_path / "circuit", modulus)
    files = circuit, write_witness(tmp_path / "witness", instances, modulus, 1), tmp_path / "proof"
    succeeds(prove(*files, *flags, "--public", tmp_path / "public"))
    for inputs in files[1], tmp_path / "public":
        assert (
            "valid" in succeeds(verify(circuit, inputs, files[2], "--outputs", tmp_path / "outputs")).stdout
        )
        assert (tmp_path / "outputs").read_text().splitlines() == outputs
        (tmp_path / "outputs").unlink()


def test_the_public_file_has_the_public_inputs_alone_and_the_proof_holds_for_no_others(sample, tmp_path):
    circuit, _, proof = sample
    public = tmp_path / "public"
    succeeds(prove(*sample, "--public", public))
    values = [instance[4] for instance in sample_instances(3)[0]]
    whole = b"PMILLPUB" + struct.pack("<IIQQ3I", 1, 1, 3, 1, *values)
    assert public.read_bytes() == whole
    public.write_bytes(whole[:-4] + struct.pack("<I", values[2] + 1))
    fails(verify(circuit, public, proof), 1, "not a valid proof")
    for cause, damaged in [
        ("3 instances", whole[:-1]),
        ("not below the modulus", whole[:-4] + struct.pack("<I", M31)),
        ("version 2", whole.replace(b"PUB\1", b"PUB\2")),
    ]:
        public.write_bytes(damaged)
        fails(verify(circuit, public, proof), 2, cause)
    public.write_bytes(whole)
    fails(verify(sample_circuit(tmp_path / "other", BN254), public, proof), 2, "BN254")
    fails(prove(circuit, public, proof), 2, "public")
    fails(prove(*sample, "--public", proof), 2)


def test_the_whole_witness_holds_a_proof_to_its_private_inputs(tmp_path):
    circuit = write_circuit(tmp_path / "circuit", [Segment(2, 1, add=[(0, 0, 1), (1, 0, 1)])], [0])
    proof = tmp_path / "proof"
    succeeds(prove(circuit, write_witness(tmp_path / "witness", [[1, 2]]), proof))
    fails(verify(circuit, write_witness(tmp_path / "witness", [[2, 1]]), proof), 1, "other inputs")


@pytest.mark.parametrize("modulus", [M31, BN254], ids=["m31", "bn254"])
def test_a_lookup_proves_only_if_every_query_is_in_the_table(tmp_path, modulus):
    table, chance = [n * n for n in range(64)], random.Random(64)
    queries = [chance.choices(table, k=64) for _ in range(5)]
    instances = [own + [own.count(entry) for entry in table] for own in queries]
    circuit = lookup_circuit(tmp_path / "circuit", table, modulus)
    witness, proof, public, outputs = (tmp_path / name for name in ("witness", "proof", "public", "outputs"))
    succeeds(prove(circuit, write_witness(witness, instances, modulus), proof, "--public", public))
    succeeds(verify(circuit, public, proof, "--outputs", outputs))
    denominator = outputs.read_text().split()[1].split(",")
    assert len(denominator) == (4 if modulus == M31 else 1)
    assert "0" not in denominator
    assert json.loads(succeeds(proofmill("key", "info", circuit, "--json")).stdout)["random_degree"] == 128

    instances[3][7] = 2
    fails(prove(circuit, write_witness(witness, instances, modulus), proof), 1, "instance 3 does not satisfy")


def test_a_circuit_of_too_high_a_degree_in_its_random_coefficients_is_refused(sample):
    segments = [Segment(1, 1, const=[(0, RANDOM)]), Segment(1, 1, mul=[(0, 0, 0, 1)])]
    write_witness(sample[1], [[1]])
    write_circuit(sample[0], segments, [0] + [1] * 22)
    succeeds(prove(*sample))
    write_circuit(sample[0], segments, [0] + [1] * 23)
    fails(prove(*sample), 2, "8,388,608", "100 bits")
    fails(verify(*sample), 2, "100 bits")


def test_a_proof_fails_for_another_gate_public_input_or_count_of_instances(sample, tmp_path):
    circuit, witness, proof = sample
    succeeds(prove(*sample))
    fails(verify(sample_circuit(tmp_path / "other", coefficient=4), witness, proof), 1, "not a valid proof")
    instances = sample_instances(3)[0]
    fails(verify(circuit, write_witness(witness, instances[:2], publics=1), proof), 1, "covers 3 instances")
    instances[1][4] += 1
    changed = circuit, write_witness(witness, instances, publics=1), proof
    fails(verify(*changed, "--outputs", tmp_path / "outputs"), 1, "not a valid proof")
    assert not (tmp_path / "outputs").exists()
    fails(verify(circuit, witness, circuit), 1, "not a GKR proof")


def test_an_unsatisfied_instance_is_named_and_an_earlier_proof_is_kept(sample):
    _, witness, proof = sample
    proof.write_text("earlier")
    instances = sample_instances(20)[0]
    instances[13][4] += 1
    instances[14][4] += 1
    write_witness(witness, instances, publics=1)
    fails(prove(*sample, "--part-instances", 8), 1, "instance 13 does not satisfy")
    assert proof.read_text() == "earlier"


def test_missing_private_values_are_zeros(tmp_path):
    layer = Segment(4, 1, add=[(0, 0, 1), (3, 0, 1)], const=[(0, Public(0))])
    circuit = write_circuit(tmp_path / "circuit", [layer], [0], publics=1)
    files = circuit, write_witness(tmp_path / "witness", [[5, 100], [6, 200]], publics=1), tmp_path / "proof"
    succeeds(prove(*files))
    succeeds(verify(*files, "--outputs", tmp_path / "outputs"))
    assert (tmp_path / "outputs").read_text() == "105\n206\n"


def doubling(leaf, depth):
    return [leaf] + [Segment(1, 1, children=[(n, [(0, 0), (0, 0)])]) for n in range(depth)]


RELAY = Segment(1, 1, add=[(0, 0, 1)])
BAD_CIRCUITS = {
    "contains itself": (
        [Segment(1, 1, children=[(1, [(0, 0)])]), Segment(1, 1, children=[(0, [(0, 0)])])],
        [0],
    ),
    "and the limit is": (doubling(RELAY, 70), [70]),
    "which need up to": ([Segment(2**30, 2**30)], [0] * 4000),
    "nest more than": ([RELAY] + [Segment(1, 1, children=[(n, [(0, 0)])]) for n in range(300)], [300]),
    "reaches outside": ([Segment(2, 1), Segment(2, 1, children=[(0, [(1, 0)])])], [1]),
    "a gate's input is 1": ([Segment(1, 1, add=[(1, 0, 1)])], [0]),
    "a public input's index": ([Segment(1, 1, const=[(0, Public(0))])], [0]),
    "the tag 3": ([Segment(1, 1, add=[(0, 0, Public(0))])], [0]),
    "not below the modulus": ([Segment(1, 1, add=[(0, 0, M31)])], [0]),
    "type 7": ([Segment(1, 1, custom=[(7, 0, 0, 1)])], [0]),
    "not a power of two": ([Segment(3, 1)], [0]),
    "but the next has": ([Segment(1, 2), RELAY], [0, 1]),
    "0 layers": ([RELAY], []),
}


@pytest.mark.parametrize("cause", BAD_CIRCUITS)
def test_a_bad_circuit_is_refused_with_its_cause(sample, cause):
    write_circuit(sample[0], *BAD_CIRCUITS[cause])
    fails(prove(*sample), 2, cause)


def test_endless_copies_of_an_empty_segment_take_no_time(sample):
    write_circuit(sample[0], doubling(Segment(1, 1), 100), [100])
    write_witness(sample[1], [[1]])
    succeeds(prove(*sample))


def test_a_bad_witness_is_refused_with_its_cause(sample):
    circuit, witness, proof = sample
    fails(prove(circuit, circuit, proof), 2, "is a circuit")
    fails(prove(witness, witness, proof), 2, "not a layered circuit")
    fails(prove(circuit, witness, witness), 2)
    witness.write_bytes(witness.read_bytes()[:-1])
    fails(prove(*sample), 2, "declares 3 instances")
    for cause, instances, modulus in [
        ("over BN254", [[0] * 5], BN254),
        ("5 private", [[0] * 6], M31),
        ("value 2 of instance 1", [[0] * 5, [0, 0, M31, 0, 0]], M31),
        ("Goldilocks", [[0] * 5], 2**64 - 2**32 + 1),
    ]:
        write_witness(witness, instances, modulus, 1)
        fails(prove(*sample), 2, cause)


def test_a_damaged_circuit_neither_crashes_the_verifier_nor_verifies(sample):
    succeeds(prove(*sample))
    whole = sample[0].read_bytes()
    chance = random.Random(1)
    for position in chance.sample(range(len(whole)), 100):
        damaged = bytearray(whole)
        damaged[position] ^= 1 << chance.randrange(8)
        sample[0].write_bytes(damaged if position % 4 else whole[:position])
        assert verify(*sample).returncode in (1, 2), position


@pytest.mark.parametrize("name", ["tiny_m31", "tiny_bn254", "keccak_gf2", "poseidon_m31"])
def test_a_published_circuit_has_the_cpus_proof_which_verifies_from_its_public_file(
    published, tmp_path, name
):
    circuit, witness = published / f"{name}.circuit", published / f"{name}.witness"
    if not witness.exists():
        witness = write_poseidon_witness(circuit, tmp_path / "witness", 3)
    proof, public = tmp_path / "proof", tmp_path / "public"
    succeeds(prove(circuit, witness, proof, "--public", public))
    succeeds(verify(circuit, public, proof))
    succeeds(proofmill("gkr", "prove", circuit, witness, tmp_path / "of_cpu", "--device", "cpu"))
    assert proof.read_bytes() == (tmp_path / "of_cpu").read_bytes()

    changed = bytearray(witness.read_bytes())
    changed[56] ^= 1
    (tmp_path / "changed").write_bytes(changed)
    fails(prove(circuit, tmp_path / "changed", proof), 1, "instance 0 does not satisfy")


def test_keccak_gives_the_published_hashes_and_its_proof_holds_for_nothing_else(tmp_path):
    messages, hashes = tmp_path / "messages", tmp_path / "hashes"
    text = "".join(f"0x{message.hex()}\n" for message in PUBLISHED)
    messages.write_text(text)
    succeeds(keccak(tmp_path))
    good = hashes.read_text()
    assert good.splitlines() == list(PUBLISHED.values())
    assert "valid" in succeeds(keccak(tmp_path, "--verify")).stdout

    hashes.write_text(good.replace("4e03", "4e02"))
    fails(keccak(tmp_path, "--verify"), 1, "line 2")
    hashes.write_text(good[:-65])
    fails(keccak(tmp_path, "--verify"), 1, "has 4 lines")
    hashes.write_text(good)
    for changed in text.replace("616263", "616264"), text.replace("a3", "a2", 1), text[:-3] + "\n":
        messages.write_text(changed)
        fails(keccak(tmp_path, "--verify"), 1, "not a valid proof")


def verify_while_overwritten(command, overwritten, read_later):
    """Serves `read_later` through a pipe, and zeroes `overwritten` once the verifier has opened the pipe."""
    content = read_later.read_bytes()
    read_later.unlink()
    os.mkfifo(read_later)
    with ThreadPoolExecutor() as pool:
        result = pool.submit(command)
        with read_later.open("wb") as pipe:
            with overwritten.open("r+b") as file:
                file.write(bytes(overwritten.stat().st_size))
            pipe.write(content)
        return result.result()


def test_verify_uses_the_witness_as_it_was_read(sample):
    succeeds(prove(*sample))
    succeeds(verify_while_overwritten(lambda: verify(*sample), *sample[1:]))


def test_keccak_verifies_the_proof_as_it_was_read(tmp_path):
    (tmp_path / "messages").write_text("616263\n")
    succeeds(keccak(tmp_path))
    files = tmp_path / "proof", tmp_path / "messages"
    succeeds(verify_while_overwritten(lambda: keccak(tmp_path, "--verify"), *files))


def test_blank_lines_at_the_end_are_not_messages(tmp_path):
    (tmp_path / "messages").write_text("616263\r\n\r\n \t\n\n")
    succeeds(keccak(tmp_path))
    assert (tmp_path / "hashes").read_text() == PUBLISHED[b"abc"] + "\n"
    (tmp_path / "hashes").write_text(PUBLISHED[b"abc"] + "\n\n")
    succeeds(keccak(tmp_path, "--verify"))


def test_a_version_1_proof_has_its_hashes_recomputed_and_blank_lines_as_empty_messages(tmp_path):
    (tmp_path / "messages").write_text("616263\n0x\ncc\n0x\n")
    succeeds(keccak(tmp_path))
    (tmp_path / "messages").write_text("616263\n\ncc\n\n")
    fails(keccak(tmp_path, "--verify"), 2, "line 2", "blank")
    (tmp_path / "proof").write_bytes((ROOT / "tests/stored/1/gkr/keccak.proof").read_bytes())
    assert "recomputed" in succeeds(keccak(tmp_path, "--verify")).stdout
    (tmp_path / "messages").write_text("616263\ncc\n\n\n")
    fails(keccak(tmp_path, "--verify"), 1, "line 2")


def test_keccak_agrees_with_another_library_around_each_block_boundary(tmp_path):
    chance = random.Random(256)
    lines = [chance.randbytes(size).hex() for size in (1, 64, 134, 135, 136, 137, 271, 272, 273, 1000)]
    (tmp_path / "messages").write_text("\r\n".join("0x" + line.upper() for line in lines))
    succeeds(keccak(tmp_path, "--part-instances", 4))
    succeeds(keccak(tmp_path, "--verify"))
    script = """for (const hex of process.argv.slice(1)) console.log(Buffer.from(
        require("@noble/hashes/sha3").keccak_256(Buffer.from(hex, "hex"))).toString("hex"))"""
    assert (tmp_path / "hashes").read_text() == succeeds(run("node", "-e", script, *lines, cwd=ROOT)).stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("ab\nabc\n", "line 2"),
        ("ab\n0x\n+1\n", "line 3"),
        ("a b0", "not hex"),
        ("\n \n", "is empty"),
        ("ab\n \ncd\n", "is blank: the empty message is 0x"),
        ("\nab\n", "line 1"),
    ],
)
def test_keccak_names_the_line_that_is_not_hex(tmp_path, text, cause):
    (tmp_path / "messages").write_text(text)
    fails(keccak(tmp_path), 2, cause)
    assert [path.name for path in tmp_path.iterdir()] == ["messages"]


@pytest.mark.parametrize(
    ("flags", "gates"),
    [
        (("--field", "cubic", "--log-size", 12), 2**13),
        (("--field", "m31-weak", "--log-size", 12), 2**13),
        (("--field", "bn254", "--log-size", 10, "--wiring", "random"), 2**11),
    ],
)
def test_the_benchmark_times_a_verified_layer(flags, gates):
    result = succeeds(proofmill("bench", "gkr", *flags, "--repeats", 1, "--device", DEVICE, "--json"))
    report = json.loads(result.stdout)
    assert report["gates"] == gates
    assert 0 < report["sumcheck_ms"] < report["whole_ms"]


@pytest.mark.parametrize("field", ["m31", "bn254", "gf2"])
def test_the_benchmark_times_a_commitment_with_100_bits(field):
    flags = "--commitment", "--field", field, "--log-size", 14, "--repeats", 1, "--device", DEVICE, "--json"
    report = json.loads(succeeds(proofmill("bench", "gkr", *flags)).stdout)
    assert report["security_bits"] >= 100
    assert 0 < report["phases_ms"]["commit"] + report["phases_ms"]["open"] < report["whole_ms"]


def test_the_benchmark_repeats_a_circuits_witness(sample):
    flags = "--circuit", sample[0], "--witness", sample[1], "--instances", 64, "--device", DEVICE, "--json"
    assert json.loads(succeeds(proofmill("bench", "gkr", *flags)).stdout)["instances"] == 64

"""Our witnesses against those of Filecoin's gadgets, and our verifier against published proofs."""

import json
import os
import struct

import pytest
from sectors import DATA, check_generated_sector, flipped, gadgets_witness, our_witnesses, tool, write_request
from tools import fails, load, proofmill, succeeds

BASE_PRIME = int(
    "1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab", 16
)
PROOF_BYTES = 192


def outside(name):
    if not (DATA / name).exists():
        pytest.skip(f"{DATA / name} is missing")
    return DATA / name


@pytest.mark.parametrize(
    "name", ["porep", "porep-non-interactive", "snap", "wpost-0", "wpost-v1-1", "winning-0"]
)
def test_a_sealed_sector_s_witness_is_the_gadgets_with_and_without_ifma(requests, name):
    ours = our_witnesses(requests.path(name))
    assert ours[-1] == gadgets_witness(requests.path(name), len(ours) - 1)
    assert ours == our_witnesses(requests.path(name), env=os.environ | {"PROOFMILL_PORTABLE_ARITHMETIC": "1"})


def test_a_real_sector_of_8_mib_has_the_gadgets_witness(tmp_path):
    request = outside("porep-8m-real.request.json")
    fields = dict.fromkeys(("randomness", "comm_r_old", "comm_r_new", "comm_d_new"), b"") | load(request)
    fields |= {"partition_index": 0, "vanilla_proofs": []}
    fields["vanilla_proof"] = (DATA / fields["vanilla_proof"]["file"]).read_bytes()
    assert our_witnesses(request) == [gadgets_witness(write_request(tmp_path / "whole.json", fields), 0)]


@pytest.mark.parametrize(
    ("circuit", "content"),
    [
        ("porep-2k", "data"),
        ("porep-2k", "empty"),
        ("snap-2k", "data"),
        ("wpost-512m", "data"),
        ("winning-32g", "data"),
        ("winning-64g", "data"),
    ],
)
def test_a_generated_sector_is_valid_and_has_the_gadgets_witness(tmp_path, circuit, content):
    check_generated_sector(tmp_path, circuit, content)


def test_the_benchmark_makes_the_ten_witnesses_of_a_32_gib_sector_with_no_key():
    flags = "--circuit", "porep-32g", "--witnesses-only", "--repeats", 1, "--json"
    report = json.loads(succeeds(proofmill("bench", "filecoin", *flags)).stdout)
    assert len(set(report["witness_sha256"])) == 10
    assert report["witness_cpu_ms"] > 0


def test_the_benchmark_proves_generated_sectors():
    result = succeeds(proofmill("bench", "filecoin", "--circuit", "wpost-2k", "--repeats", 2, "--json"))
    assert json.loads(result.stdout)["proofs_verified"] == 4
    fails(proofmill("bench", "filecoin"), 2, "--circuit or --request")
    fails(proofmill("bench", "filecoin", "--circuit", "snap-2k", "--empty-sector"), 2, "only for a PoRep")


def square_root(value):
    root = pow(value, (BASE_PRIME + 1) // 4, BASE_PRIME)
    return root if (root * root - value) % BASE_PRIME == 0 else None


def uncompressed(point):
    """Coordinates are big-endian, with the imaginary part first. The third bit picks the larger y."""
    x = [int.from_bytes(point[i : i + 48], "big") % 2**381 for i in range(0, len(point), 48)]
    if len(x) == 1:
        y = [square_root(x[0] ** 3 + 4)]
    else:
        # y² = x³ + 4(1 + i) = a + bi, so y's real part squared is (a ± |a + bi|) / 2.
        a, b = x[1] ** 3 - 3 * x[1] * x[0] ** 2 + 4, 3 * x[1] ** 2 * x[0] - x[0] ** 3 + 4
        norm, half = square_root(a * a + b * b), pow(2, -1, BASE_PRIME)
        real = square_root((a + norm) * half) or square_root((a - norm) * half)
        y = [b * pow(2 * real, -1, BASE_PRIME) % BASE_PRIME, real]
    y = sorted([y, [-part % BASE_PRIME for part in y]])[point[0] >> 5 & 1]
    return b"".join(part.to_bytes(48, "big") for part in x + y)


def published_proofs(name):
    """The .vk, and each proof with its public inputs."""
    data = outside(name).read_bytes()
    if name == "winning32.prf":
        end = PROOF_BYTES + 8 + 32 * struct.unpack_from(">Q", data, PROOF_BYTES)[0]
        return data[end:], [(data[:PROOF_BYTES], data[PROOF_BYTES + 8 : end])]
    count, inputs = struct.unpack_from(">QQ", data)
    size = PROOF_BYTES + 32 * inputs
    starts = range(len(data) - count * size, len(data), size)
    return data[16 : starts[0]], [
        (data[i : i + PROOF_BYTES], data[i + PROOF_BYTES : i + size]) for i in starts
    ]


@pytest.mark.parametrize(("name", "count"), [("seal32_x10.prf", 10), ("winning32.prf", 1)])
def test_our_verifier_accepts_published_proofs_and_compresses_them_alike(tmp_path, name, count):
    vk, proofs = published_proofs(name)
    assert len(proofs) == count
    paths = [tmp_path / file for file in ("vk", "proof", "inputs")]
    paths[0].write_bytes(vk)
    for proof, inputs in proofs:
        paths[1].write_bytes(b"".join(map(uncompressed, (proof[:48], proof[48:144], proof[144:]))))
        little_endian = b"".join(inputs[i : i + 32][::-1] for i in range(0, len(inputs), 32))
        paths[2].write_bytes(little_endian)
        assert succeeds(tool("verify", *paths)).stdout == f"{proof.hex()}\n"
    paths[2].write_bytes(flipped(little_endian, 64))
    fails(tool("verify", *paths), 1)

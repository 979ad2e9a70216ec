"""The adapter against Filecoin's crates, with no farm."""

import base64
import json

import pytest
from sectors import ADAPTER, DATA, KEYS, catalogue, flipped, reference, tool, write_request
from tools import fails, run, succeeds

# A sector's proof ends with its last path's last sibling and index, then comm_c and comm_r_last.
LAST_SIBLING, COMM_R_LAST = -104, -32


def test_every_circuit_s_key_has_the_name_that_the_crates_give_it():
    circuits = catalogue()
    assert len(circuits) == 20
    for name, (size, key) in circuits.items():
        assert succeeds(run(ADAPTER, "key-name", name.split("-")[0], size)).stdout == f"{key}\n"


@pytest.mark.parametrize("name", ["winning-0", "wpost-0", "wpost-v1-1", "snap", "porep-non-interactive"])
def test_a_b_and_c_are_bellperson_s(requests, name):
    ours = succeeds(tool("abc", requests.path(name))).stdout.split()
    assert len(set(ours)) == 3
    assert (
        ours == succeeds(reference("abc", requests.path(name), 12 if "porep" in name else 0)).stdout.split()
    )


@pytest.mark.parametrize("name", ["winning-32g", "winning-64g", "wpost-512m"])
def test_the_matrices_of_larger_sectors_have_the_catalogue_s_sizes(name):
    succeeds(tool("matrices", name))


def test_damaged_matrices_are_extracted_again():
    counts = succeeds(tool("matrices", "wpost-2k")).stdout
    assert not succeeds(tool("matrices", "wpost-2k")).stderr
    cached = KEYS / "wpost-2k.matrices"
    whole = cached.read_bytes()
    for damaged in (flipped(whole, 1000), flipped(whole, -2000), whole[:-1], b""):
        cached.write_bytes(damaged)
        result = succeeds(tool("matrices", "wpost-2k"))
        assert "extracting the matrices" in result.stderr
        assert (result.stdout, cached.read_bytes()) == (counts, whole)


def test_a_real_vanilla_proof_of_32_gib_is_checked(tmp_path):
    real = DATA / "post.vproof"
    if not real.exists():
        pytest.skip(f"{real} is missing")
    fields = {"proof_kind": "WINDOW_POST_PARTITION", "registered_proof": 8, "randomness": bytes(32)}
    fields["vanilla_proofs"] = [{"file": str(real)}]
    assert succeeds(tool("split", write_request(tmp_path / "real.json", fields))).stdout == "25839\n"
    fields["randomness"] = flipped(bytes(32), 0)
    fails(tool("split", write_request(tmp_path / "other.json", fields)), 1, "sector 1 is invalid")


def with_last_proof(change):
    return lambda fields: {
        "vanilla_proofs": [*fields["vanilla_proofs"][:-1], change(fields["vanilla_proofs"][-1])]
    }


def with_phase1(change):
    def changed(fields):
        envelope = json.loads(fields["vanilla_proof"])
        output = json.loads(base64.b64decode(envelope["Phase1Out"]))
        change(output, output["vanilla_proofs"]["StackedDrg2KiBV1"])
        envelope["Phase1Out"] = base64.b64encode(json.dumps(output).encode()).decode()
        return {"vanilla_proof": json.dumps(envelope).encode()}

    return changed


def with_challenge(*keys):
    """Flips a bit of the first number under these keys, in the last challenge of the last partition."""

    def change(_, partitions):
        parent, key = partitions[-1], -1
        for next_key in keys:
            parent, key = parent[key], next_key
        while isinstance(parent[key], list):
            parent, key = parent[key], 0
        parent[key] ^= 1

    return with_phase1(change)


def path_of(*keys):
    return *keys, "data", "Single"


SIBLING = "path", "path", 1, "hashes"
PARENT = "replica_column_proofs", "exp_parents", 7


@pytest.mark.parametrize(
    ("name", "change", "code", "cause"),
    [
        (
            "winning-0",
            with_last_proof(lambda proof: flipped(proof, LAST_SIBLING)),
            1,
            "sector 105 is invalid",
        ),
        ("wpost-0", with_last_proof(lambda proof: flipped(proof, LAST_SIBLING)), 1, "sector 110 is invalid"),
        ("wpost-0", with_last_proof(lambda proof: flipped(proof, COMM_R_LAST)), 1, "sector 110 is invalid"),
        ("wpost-0", with_last_proof(lambda proof: proof[:-1]), 2, "vanilla proof 1 is cut short"),
        ("wpost-0", with_last_proof(lambda proof: proof[:-64] + b"\xff" * 32 + proof[-32:]), 2, "malformed"),
        (
            "wpost-0",
            lambda fields: {"vanilla_proofs": fields["vanilla_proofs"] * 2},
            2,
            "a partition holds 2",
        ),
        ("wpost-0", lambda _: {"vanilla_proofs": []}, 2, "no vanilla proofs"),
        ("wpost-0", lambda _: {"randomness": bytes(31)}, 2, "randomness has 31 bytes"),
        ("wpost-v1-1", lambda _: {"partition_index": 0}, 1, "sector 115 is invalid"),
        ("winning-0", lambda _: {"registered_proof": 5}, 2, "those of winning are 0 to 4"),
        ("snap", lambda fields: {"comm_d_new": flipped(fields["comm_d_new"], 0)}, 1, "is invalid"),
        ("porep", lambda _: {"miner_id": 1001}, 1, "not for sector 105 of miner 1001"),
        ("porep", lambda _: {"registered_proof": 10}, 1, "under registered proof 10"),
        ("porep", lambda _: {"vanilla_proof": b"{}"}, 2, "SectorNum"),
        ("porep", with_phase1(lambda output, _: output.update(seed=[9] * 32)), 1, "sector 105 is invalid"),
        ("porep", with_challenge(*path_of("comm_d_proofs"), *SIBLING), 1, "tree D does not lead"),
        ("porep", with_challenge(*path_of("comm_r_last_proof"), *SIBLING), 1, "tree R does not lead"),
        (
            "porep",
            with_challenge(*path_of("comm_r_last_proof"), "leaf"),
            1,
            "not its data plus its last label",
        ),
        ("porep", with_challenge(*path_of("comm_r_last_proof"), "root"), 1, "tree R does not lead"),
        ("porep", with_challenge(*path_of(*PARENT, "inclusion_proof"), *SIBLING), 1, "tree C does not lead"),
        (
            "porep",
            with_challenge(*path_of(*PARENT, "inclusion_proof"), "leaf"),
            1,
            "not the hash of its column",
        ),
        ("porep", with_challenge(*PARENT, "column", "rows"), 1, "not the hash of its parents' labels"),
        ("porep", with_challenge("labeling_proofs", 1, "parents"), 1, "a labeling proof differs"),
        ("porep", with_challenge("encoding_proof", "node"), 1, "a labeling proof differs"),
        ("porep", with_phase1(lambda _, proofs: proofs[0].pop()), 2, "1 challenges in a partition where"),
        ("porep", with_phase1(lambda _, proofs: proofs[0][0]["labeling_proofs"].clear()), 2, "0 layers"),
        (
            "porep-non-interactive",
            with_challenge(*path_of("comm_d_proofs"), "leaf"),
            1,
            "sector 115 is invalid",
        ),
        ("porep-non-interactive", with_phase1(lambda _, proofs: proofs.pop()), 2, "12 partitions, not 13"),
        ("porep-non-interactive", with_phase1(lambda _, proofs: proofs.reverse()), 1, "is invalid"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(requests, tmp_path, name, change, code, cause):
    fields = requests.fields(name)
    fails(tool("split", write_request(tmp_path / "bad.json", fields | change(fields))), code, cause)


@pytest.mark.parametrize("name", ["snap", "wpost-0"])
def test_no_flipped_bit_of_a_vanilla_proof_gets_through_or_crashes_the_check(requests, tmp_path, name):
    fields = requests.fields(name)
    size = len(fields["vanilla_proofs"][-1])
    # Every field at both ends, and a sample of those between.
    for place in [*range(0, 400, 29), *range(400, size - 400, size // 23), *range(size - 400, size, 31)]:
        damaged = fields | with_last_proof(lambda proof, place=place: flipped(proof, place))(fields)
        result = tool("split", write_request(tmp_path / "bad.json", damaged))
        assert result.returncode in (1, 2) and result.stderr.startswith("error: "), (place, result.stderr)

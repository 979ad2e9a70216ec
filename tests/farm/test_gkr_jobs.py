"""Layered circuits on a farm."""

import os

import pytest
from expander import (
    BN254,
    GF2,
    M31,
    RANDOM,
    Segment,
    sample_circuit,
    sample_instances,
    write_circuit,
    write_witness,
)
from tools import BUILD, fails, proofmill, succeeds


@pytest.fixture
def farm(unstarted):
    return unstarted.start()


@pytest.mark.parametrize(
    ("modulus", "count"), [(M31, 300_000), (BN254, 50), (GF2, 50)], ids=["m31", "bn254", "gf2"]
)
def test_a_witness_comes_back_as_one_proof_that_gkr_verify_accepts(farm, tmp_path, modulus, count):
    farm.worker("a", memory="256MiB")
    circuit = sample_circuit(tmp_path / "circuit", modulus)
    instances, outputs = sample_instances(count, modulus)
    witness = write_witness(tmp_path / "witness", instances, modulus, 1)
    assert farm.ask("circuit", "add", "sample", circuit)["system"] == "gkr"
    job = farm.submit([witness], circuit="sample")
    result, out = farm.collect(job)
    succeeds(result)
    assert (farm.ask("jobs", job)["done"] > 1) == (count > 50)
    for inputs in witness, out / "0/public.gkr":
        succeeds(
            proofmill(
                "gkr", "verify", circuit, inputs, out / "0/proof.gkr", "--outputs", tmp_path / "outputs"
            )
        )
        assert (tmp_path / "outputs").read_text().splitlines() == outputs


def test_a_job_outlives_the_coordinator_and_a_small_node_that_joins_later_proves_it(farm, tmp_path):
    circuit = sample_circuit(tmp_path / "circuit")
    witness = write_witness(tmp_path / "witness", sample_instances(300_000)[0], publics=1)
    farm.ask("circuit", "add", "sample", circuit)
    job = farm.submit([witness], circuit="sample")
    farm.coordinator.crash()
    farm.start().worker("small", memory="256MiB")
    result, out = farm.collect(job)
    succeeds(result)
    succeeds(proofmill("gkr", "verify", circuit, witness, out / "0/proof.gkr"))


def test_a_proof_past_the_usual_limit_of_a_message_comes_back_whole(farm, tmp_path):
    width, count = 1024, 18_000
    copies = Segment(2, width, add=[(0, out, out + 1) for out in range(width)])
    circuit = write_circuit(tmp_path / "circuit", [copies], [0], outputs=width)
    witness = write_witness(tmp_path / "witness", [[n, 0] for n in range(count)])
    farm.worker("a")
    farm.ask("circuit", "add", "wide", circuit)
    result, out = farm.collect(farm.submit([witness], circuit="wide"))
    succeeds(result)
    assert (out / "0/proof.gkr").stat().st_size > 64 << 20
    succeeds(proofmill("gkr", "verify", circuit, witness, out / "0/proof.gkr"))


def test_a_wrong_proof_never_leaves_and_another_node_redoes_it(farm, tmp_path):
    farm.worker("liar", "--fault", "wrong")
    circuit = sample_circuit(tmp_path / "circuit")
    witness = write_witness(tmp_path / "witness", sample_instances(9)[0], publics=1)
    farm.ask("circuit", "add", "sample", circuit)
    job = farm.submit([witness], circuit="sample")
    farm.coordinator.says("liar is quarantined")
    farm.worker("honest")
    result, out = farm.collect(job)
    succeeds(result)
    succeeds(proofmill("gkr", "verify", circuit, witness, out / "0/proof.gkr"))
    assert farm.partitions_done()["liar"] == 0


def test_bad_requests_fail_with_their_cause_and_blame_nobody(farm, tmp_path):
    farm.worker("a")
    circuit = sample_circuit(tmp_path / "circuit")
    farm.ask("circuit", "add", "sample", circuit)
    loop = write_circuit(tmp_path / "loop", [Segment(1, 1, children=[(0, [(0, 0)])])], [0])
    fails(farm.run("circuit", "add", "loop", loop), 2, "contains itself")
    squares = [Segment(1, 1, const=[(0, RANDOM)]), Segment(1, 1, mul=[(0, 0, 0, 1)])]
    fails(
        farm.run("circuit", "add", "weak", write_circuit(tmp_path / "weak", squares, [0] + [1] * 23)),
        2,
        "100 bits",
    )

    instances = sample_instances(9)[0]
    instances[7][4] += 1
    witness = write_witness(tmp_path / "witness", instances, publics=1)
    out = "--out", tmp_path / "out"
    fails(farm.run("submit", "sample", circuit, *out), 2, "is a circuit")
    fails(farm.run("submit", "sample", witness, witness, *out), 2, "takes one file")
    result = farm.run("submit", "sample", witness, *out)
    assert result.returncode == 1
    assert "instance 7 does not satisfy" in result.stderr
    assert farm.node("a")["state"] == "ready"


@pytest.mark.skipif("PROOFMILL_RELEASE_0_1_0" not in os.environ, reason="it needs that release's program")
def test_in_an_upgrade_a_worker_of_the_first_release_gets_no_layered_circuit(unstarted, tmp_path):
    farm, old = unstarted, os.environ["PROOFMILL_RELEASE_0_1_0"]
    farm.program = old
    farm.start().ask("circuit", "add", "sample", sample_circuit(tmp_path / "circuit"))
    farm.spawn(
        "old", old, "worker", "--config", farm.worker_config("old"), "--name", "old", "--device", "cpu"
    )
    farm.until_state("old", "ready")
    farm.coordinator.stop(patience=60)
    farm.program = BUILD / "proofmill"
    farm.start().add().until_state("old", "ready")
    job = farm.submit(
        [write_witness(tmp_path / "witness", sample_instances(9)[0], publics=1)], circuit="sample"
    )
    farm.proves(farm.witnesses(2))
    assert farm.ask("jobs", job)["state"] == "queued"
    farm.worker("new")
    succeeds(farm.collect(job)[0])
    assert farm.partitions_done() == {"old": 2, "new": 1}

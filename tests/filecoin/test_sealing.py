"""PoRep and SnapDeals over gRPC. Their keys take 1.8 GB, and a partition takes a CPU most of a minute."""

import pytest
from farm import until
from sectors import make_keys

pytestmark = pytest.mark.sealing


@pytest.fixture
def sealing(farm):
    make_keys("porep-2k", "snap-2k")
    return farm.serve()


def test_two_workers_prove_an_update_and_each_interactive_porep(sealing, requests):
    sealing.prover("a")
    sealing.prover("b")
    names = "snap", "porep", "porep-synthetic"
    jobs = [sealing.call("SubmitProof", **requests.fields(name)).job_id for name in names]
    proofs = [sealing.proof(sealing.call("AwaitProof", job_id=job)) for job in jobs]
    for name, proof in zip(names, proofs, strict=True):
        assert requests.accept(proof, name)
    assert not requests.accept(proofs[1], "porep-synthetic")


def test_a_non_interactive_porep_s_13_partitions_survive_the_loss_of_a_worker(sealing, requests):
    lost = sealing.prover("a")
    sealing.prover("b")
    job = sealing.call("SubmitProof", **requests.fields("porep-non-interactive")).job_id

    def is_halfway():
        # This waits a second for the job's end, which keeps the polling off the provers' cores.
        assert sealing.call("AwaitProof", job_id=job, timeout_ms=1000).status == sealing.wire.Result.TIMEOUT
        node = sealing.node("a")
        return sealing.ask("jobs", job)["done"] >= 5 and node["partitions_done"] and node["partitions_held"]

    until(is_halfway, "a worker to hold work halfway through the job", timeout=3600)
    lost.crash()
    assert requests.accept(sealing.proof(sealing.call("AwaitProof", job_id=job)), "porep-non-interactive")
    assert sum(sealing.partitions_done().values()) == 13

import hashlib

from sectors import KEYS, catalogue
from tools import save

POINT_BYTES = 96


def test_a_repeated_request_gets_a_new_job_once_the_key_has_been_replaced(farm, requests, tmp_path):
    fields = requests.fields("winning-0")
    worker = farm.serve().prover("a")
    first = farm.prove(fields)
    assert requests.accept(farm.proof(first), "winning-0")
    worker.crash()
    farm.coordinator.crash()

    # Its last two points trade places, which leaves a well-formed key.
    name = f"{catalogue()['winning-2k'][1]}.vk"
    old = (KEYS / name).read_bytes()
    new = old[: -2 * POINT_BYTES] + old[-POINT_BYTES:] + old[-2 * POINT_BYTES : -POINT_BYTES]
    (tmp_path / name).write_bytes(new)
    manifest = save(tmp_path / "manifest.json", {name: {"digest": hashlib.blake2b(new).hexdigest()[:32]}})
    farm.serve(parameter_cache=tmp_path, manifest=manifest)
    second = farm.call("SubmitProof", **fields).job_id
    assert second != first.job_id
    assert farm.call("SubmitProof", **fields).job_id == second

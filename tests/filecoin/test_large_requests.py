"""A non-interactive PoRep of 32 GiB is a request of 640 MB. These pad one of 2 KiB to 700 MB."""

import base64
import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest
from api import Api
from sectors import ADAPTER, KEYS, catalogue, make_keys, write_request
from tools import fails, load, run, save, succeeds

PADDED_BYTES = 700_000_000
CAP_KIB = 1 << 20
VK_HEAD_BYTES = 3 * 96 + 3 * 192


def write_padded_proof(path, fields):
    """The padding is in Phase1Out, as a real request's bulk is, so every layer must decode it."""
    envelope = json.loads(fields["vanilla_proof"])
    output = base64.b64decode(envelope["Phase1Out"])
    spaces = base64.b64encode(b" " * 750_000)
    with path.open("wb") as file:
        file.write(b'{"SectorNum": %d, "Phase1Out": "' % envelope["SectorNum"])
        file.writelines(spaces for _ in range(PADDED_BYTES // len(spaces)))
        file.write(base64.b64encode(output) + b'"}')
    return path


def write_inline_request(path, fields, proof):
    head = {name: fields[name] for name in ("proof_kind", "registered_proof", "miner_id")}
    with path.open("wb") as file, proof.open("rb") as source:
        file.write(json.dumps(head).encode()[:-1] + b', "vanilla_proof": "')
        while piece := source.read(3 << 20):
            file.write(base64.b64encode(piece))
        file.write(b'"}')
    return path


@pytest.fixture
def submit_padded(farm, requests, tmp_path):
    """Returns what starts the farm, submits by both routes and holds each process to the cap."""
    peaks = tmp_path / "peaks"
    measured = "/usr/bin/time", "--append", f"--output={peaks}", "--format=%M"
    adapter = tmp_path / "adapter"
    adapter.write_text(f'#!/bin/sh\nexec {" ".join(measured)} "{ADAPTER}" "$@"\n')
    adapter.chmod(0o700)
    fields = requests.fields("porep-non-interactive")
    proof = write_padded_proof(tmp_path / "c1.json", fields)
    by_file = write_request(tmp_path / "by-file.json", fields | {"vanilla_proof": {"file": proof.name}})
    inline = write_inline_request(tmp_path / "inline.json", fields, proof)

    def submit(**installation):
        farm.serve(adapter=adapter, **installation)
        by_submit = succeeds(run(*measured, *farm.command("submit", "porep-2k", by_file, "--detach"))).stdout
        answer = Api(farm, "submit").curl("/v1/jobs?circuit=porep-2k", "-X", "POST", "--upload-file", inline)
        status = Path(f"/proc/{farm.coordinator.pid}/status").read_text()
        used_kib = [int(re.search(r"VmHWM:\s+(\d+)", status)[1]), *map(int, peaks.read_text().split())]
        print("peak KiB of the coordinator, its adapters and the client:", used_kib)
        assert len(used_kib) == 4 and max(used_kib) < CAP_KIB
        return by_submit.strip(), json.loads(answer)["id"]

    yield submit
    proof.unlink()
    inline.unlink()


@pytest.mark.resident
def test_both_routes_split_a_padded_request_under_the_cap(farm, submit_padded, tmp_path):
    # A coordinator needs only a .vk with the circuit's count of inputs, which spares this test the key.
    vk = (KEYS / f"{catalogue()['winning-2k'][1]}.vk").read_bytes()
    vk = vk[:VK_HEAD_BYTES] + (40).to_bytes(4, "big") + vk[VK_HEAD_BYTES + 4 :][: 40 * 96]
    name = f"{catalogue()['porep-2k'][1]}.vk"
    (tmp_path / name).write_bytes(vk)
    shutil.copy(KEYS / "v28-fil-inner-product-v1.srs", tmp_path)
    manifest = load(KEYS / "manifest.json") | {name: {"digest": hashlib.blake2b(vk).hexdigest()[:32]}}
    for job in submit_padded(parameter_cache=tmp_path, manifest=save(tmp_path / "manifest.json", manifest)):
        assert farm.ask("jobs", job)["partitions"] == 13


@pytest.mark.resident
@pytest.mark.sealing
def test_both_routes_prove_a_padded_request(farm, submit_padded, requests, tmp_path):
    make_keys("porep-2k")
    jobs = submit_padded()
    farm.prover("a")
    for job in jobs:
        succeeds(run(*farm.command("wait", job, "--out", tmp_path / job), timeout=3600))
        assert requests.accept((tmp_path / job / "0/proof.bin").read_bytes(), "porep-non-interactive")


def test_a_request_past_the_limit_is_refused_before_it_is_read(farm, requests, tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(2**30 + 1)
    fields = requests.fields("wpost-0") | {"vanilla_proofs": [{"file": "huge"}]}
    request = write_request(tmp_path / "request.json", fields)
    fails(farm.serve().run("submit", "wpost-2k", request, "--detach"), 2, "huge has", "at most 1")

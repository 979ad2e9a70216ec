import hashlib
import os
import shutil

import pytest
from sectors import KEYS, catalogue, tool
from tools import BUILD, run, save, succeeds

COSTLY = [pytest.param(name, marks=pytest.mark.sealing) for name in ("porep-2k", "snap-2k")]
DIGEST = "ab" * 16


@pytest.mark.parametrize("circuit", ["wpost-2k", "winning-2k", *COSTLY])
def test_with_the_blinding_fixed_both_forms_give_the_same_proof(circuit):
    KEYS.mkdir(parents=True, exist_ok=True)
    ordinary, sparse = succeeds(tool("both-forms", circuit, "cpu")).stdout.split()
    assert ordinary == sparse


def test_preload_waits_for_the_sparse_form_and_another_worker_proves_with_a_copy(farm, tmp_path):
    # The key holds logarithms, so its sparse form takes a moment. No worker has a .params to fall back on.
    keys = tmp_path / "keys"
    keys.mkdir()
    folders = {name: tmp_path / f"data-{name}/prepared" for name in "ab"}
    for name, folder in folders.items():
        folder.mkdir(parents=True)
        farm.worker_config(name, data_dir=str(folder.parent))
    words = "prepared-key", "wpost-2k", folders["a"] / f"{DIGEST}.prepared"
    succeeds(
        run(
            BUILD / "proofmill_filecoin_tool",
            *words,
            env=os.environ | {"FIL_PROOFS_PARAMETER_CACHE": str(keys)},
        )
    )
    key = catalogue()["wpost-2k"][1]
    vk_digest = hashlib.blake2b((keys / f"{key}.vk").read_bytes()).hexdigest()[:32]
    digests = {f"{key}.params": {"digest": DIGEST}, f"{key}.vk": {"digest": vk_digest}}
    installation = {"parameter_cache": keys, "manifest": save(keys / "manifest.json", digests)}

    maker = farm.serve(**installation).prover("a", **installation)
    farm.ask("circuit", "add", "wpost-2k", "--builtin", "wpost-2k")
    answer = succeeds(farm.run("circuit", "preload", "wpost-2k", "--optimised")).stdout
    assert answer == "wpost-2k is loaded on 1 node, and optimised on 1\n"
    assert ", optimised)" in succeeds(farm.run("status")).stdout
    maker.crash()

    shutil.copy(folders["a"] / f"{DIGEST}-optimised-1.prepared", folders["b"])
    farm.prover("b", **installation)
    request = tmp_path / "request.json"
    request.write_text(succeeds(tool("request", "wpost-2k", 7, "data")).stdout)
    succeeds(farm.run("submit", "wpost-2k", request, "--out", tmp_path / "out"))
    assert farm.partitions_done()["b"] == 1
    assert [key["optimisation"] for key in farm.node("b")["keys"]] == ["done"]

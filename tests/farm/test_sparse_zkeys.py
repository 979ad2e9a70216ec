"""The sparse form of a snarkjs key, on whole proofs and on shards."""

import shutil

from circuits import signals
from farm import until
from tools import succeeds


def optimised_files(farm, name):
    return list((farm.top / name / "data/prepared").glob("*-optimised-1.prepared"))


def prove_long(farm, *options):
    result, out = farm.collect(farm.submit([farm.circuits / "long/witness.wtns"], *options, circuit="long"))
    succeeds(result)
    farm.check_proof(out / "0", signals(5, "long"), "long")


def slice_forms(farm, name):
    return [key["optimisation"] for key in farm.node(name)["keys"] if key["tier"] == "host"]


def evict(farm, *names):
    farm.ask("circuit", "evict", "long")
    for name in names:
        until(lambda name=name: not farm.node(name)["keys"], "the key to go")


def test_shards_use_the_sparse_form_only_if_every_node_has_it(farm):
    farm.worker("a", data_dir="data")
    farm.add("long")
    answer = succeeds(farm.run("circuit", "preload", "long", "--optimised")).stdout
    assert answer == "long is loaded on 1 node, and optimised on 1\n"
    prove_long(farm)
    evict(farm, "a")

    farm.worker("b", data_dir="data")
    prove_long(farm, "--shards", 2)
    for name in "ab":
        assert farm.node(name)["state"] == "ready"
        until(lambda name=name: slice_forms(farm, name) == ["none"], "only the ordinary slice to stay")

    shutil.copy(*optimised_files(farm, "a"), farm.top / "b/data/prepared")
    evict(farm, "a", "b")
    prove_long(farm, "--shards", 2)
    for name in "ab":
        until(lambda name=name: slice_forms(farm, name) == ["done"], "the sparse slice to be reported")

    # A damaged file is deleted, and its node goes on with the ordinary form.
    evict(farm, "a", "b")
    [damaged] = optimised_files(farm, "b")
    content = bytearray(damaged.read_bytes())
    content[len(content) // 2] ^= 1
    damaged.write_bytes(content)
    prove_long(farm, "--shards", 2)
    assert not optimised_files(farm, "b")
    assert [farm.node(name)["state"] for name in "ab"] == ["ready", "ready"]

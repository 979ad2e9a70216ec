"""Each stored format: an earlier sample opens, a later one is left alone, and a damaged cache is rebuilt.

samples.py made the samples. tests/stored/matrices_test.cpp does the same for Filecoin's matrices.
"""

import hashlib
import shutil
import sqlite3
from contextlib import closing

import pytest
from api import Api
from events import Events
from farm import until
from samples import cube, write_witness
from tools import ROOT, fails, load, proofmill, succeeds

SAMPLES = [path.parent for path in sorted(ROOT.glob("tests/stored/*/backup"))]
FIRST, NEWEST = SAMPLES[0], SAMPLES[-1]
each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)


@pytest.fixture
def farm(unstarted):
    return unstarted


def restore(farm, sample=NEWEST):
    """The sample's state, beside this farm's own credentials."""
    succeeds(proofmill("restore", sample / "backup", farm.top / "restored"))
    shutil.copytree(farm.top / "restored/state", farm.state, dirs_exist_ok=True)
    return farm


def data_folder(farm, sample=NEWEST):
    return shutil.copytree(sample / "worker", farm.top / "data")


def contents(folder):
    """SQLite's shared memory holds no data, and nor does an empty lock or log."""
    files = (path for path in folder.rglob("*") if path.is_file() and not path.name.endswith("-shm"))
    return {path.relative_to(folder): data for path in files if (data := path.read_bytes())}


def replace(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new, 1))


def serve(farm):
    return proofmill("coordinator", "--config", farm.folder / "coordinator.toml", timeout=60)


def check_cubes(farm, sample, job, roots):
    result, out = farm.collect(job)
    assert sorted(folder.name for folder in out.iterdir()) == [str(index) for index in range(len(roots))]
    for index, x in enumerate(roots):
        files = out / f"{index}/public.json", out / f"{index}/proof.json"
        assert load(files[0]) == [str(cube(x))]
        succeeds(proofmill("verify", sample / "verification_key.json", *files))
    return result


def prove_whole_and_in_slices(farm, sample=NEWEST):
    """Returns the worker's counters. The sample's open jobs are cancelled, so that no other key is read."""
    for job in ("open", "open-keccak"):
        farm.ask("cancel", job)
    worker = farm.worker("new", data_dir=str(farm.top / "data"))
    for shards in (1, 2):
        job = farm.submit([write_witness(farm.top, 7)], "--shards", shards, circuit="cube")
        succeeds(check_cubes(farm, sample, job, [7]))
    until(lambda: farm.node("new")["counters"].get("key_loads") == 3, "its report")
    return worker, farm.node("new")["counters"]


@each_sample
def test_a_stored_backup_restores_with_a_working_journal_and_blobs(farm, sample):
    restore(farm, sample).start()
    assert {job["id"]: (job["state"], job["priority"]) for job in farm.ask("jobs")["jobs"]} == {
        "done": ("done", "normal"),
        "sharded": ("done", "normal"),
        "failed": ("failed", "normal"),
        "layered": ("done", "normal"),
        "cancelled": ("cancelled", "normal"),
        "open": ("queued", "high"),
        "open-keccak": ("queued", "normal"),
    }
    assert farm.node("old")["partitions_done"] > 0
    api = Api(farm)
    api.token = load(sample / "token.json")["token"]
    assert api("getJob", "done")["done"] == 2

    cube_key = api("getCircuit", "cube")["key_hash"]
    assert [api("getJob", job)["key_hash"] for job in ("done", "open", "open-keccak")] == [cube_key] * 2 + [
        None
    ]

    farm.worker("new")
    succeeds(check_cubes(farm, sample, "done", [2, 3]))
    succeeds(check_cubes(farm, sample, "open", [2, 3]))
    assert "4.wtns" in check_cubes(farm, sample, "failed", [2]).stderr
    assert "does not satisfy" in farm.collect(farm.ask("retry", "failed")["id"])[0].stderr
    gkr = sample / "gkr"
    proof = farm.collect("layered")[1] / "0/proof.gkr"
    succeeds(proofmill("gkr", "verify", gkr / "m31.circuit", gkr / "m31.witness", proof))
    hashes = farm.collect("open-keccak")[1] / "0/hashes.txt"
    assert hashes.read_text() == (gkr / "keccak.hashes").read_text()


def test_a_journal_of_version_1_migrates_with_its_tokens_rights_as_they_were(farm):
    sample = FIRST
    shutil.copytree(sample / "backup/state", farm.state, dirs_exist_ok=True)
    tokens = {name: Api(farm) for name in ("ops", "shop", "init", "sample")}
    tokens["sample"].token = load(sample / "token.json")["token"]
    # The sample has only a reader's token. These rows are as release 0.1.0 writes them.
    with closing(sqlite3.connect(farm.state / "journal.sqlite")) as journal, journal:
        assert journal.execute("PRAGMA user_version").fetchone() == (1,)
        for name, role in (("ops", 0), ("shop", 1), ("init", 1)):
            tokens[name].token = f"pm_{name}"
            hashed = hashlib.sha256(tokens[name].token.encode()).digest()
            journal.execute("INSERT INTO tokens VALUES (?, ?, ?, 1)", (name, hashed, role))
        journal.execute("UPDATE jobs SET owner = 'shop' WHERE name = 'done'")
    farm.start()
    ops, shop, namesake, reader = tokens.values()
    assert [api("getToken")["role"] for api in tokens.values()] == ["admin", "submit", "submit", "read"]
    assert {(token["made_by"], token["expires_ms"]) for token in farm.ask("token", "list")["tokens"]} == {
        ("init-2", None)
    }

    witness = write_witness(farm.top, 7)
    urgent = shop.submit(witness, circuit="cube", priority="critical")
    assert urgent["priority"] == "critical"
    farm.submit([witness], circuit="cube")
    assert [job["id"] for job in shop("listJobs")["jobs"]] == [urgent["id"], "done"]
    assert namesake("listJobs")["jobs"] == []
    shop.call("getJob", "failed").refuses(404)
    shop.call("getStatus").refuses(403)
    assert reader("getStatus")["jobs_open"] == 4
    reader.call("cancelJob", "open").refuses(403)
    reader.call("listAuditEntries").refuses(403)
    assert ops("cancelJob", "open")["state"] == "cancelled"
    assert ops("drainNode", "old") == {"node": "old"}

    assert [reader("getJob", job)["code"] for job in ("done", "failed", "cancelled")] == [
        None,
        "rejected",
        "cancelled",
    ]
    assert Events(reader, "after=0").take(6) == ["done", "sharded", "failed", "layered", "cancelled", "open"]
    circuit = until(
        lambda: (one := reader("getCircuit", "cube"))["key_sha256"] and one, "its key to be hashed"
    )
    key = sample / "backup/state/blobs" / circuit["key_hash"]
    assert circuit["key_sha256"] == hashlib.sha256(key.read_bytes()).hexdigest()


@each_sample
def test_a_worker_reads_its_prepared_key_and_slices(farm, sample):
    data_folder(farm, sample)
    counters = prove_whole_and_in_slices(restore(farm, sample).start(), sample)[1]
    assert (counters["prepared_reads"], counters["key_reads"]) == (3, 0)


@each_sample
def test_a_worker_fetches_no_blob_that_it_has(farm, sample):
    data = data_folder(farm, sample)
    shutil.rmtree(data / "prepared")
    counters = prove_whole_and_in_slices(restore(farm, sample).start(), sample)[1]
    key = next(one for one in farm.ask("circuit", "list")["circuits"] if one["name"] == "cube")["key_hash"]
    assert counters["key_reads"] == 3
    assert counters["transferred_bytes"] < (data / "blobs" / key).stat().st_size


@pytest.mark.parametrize("sample", SAMPLES[1:], ids=lambda sample: sample.name)
def test_a_worker_reads_its_sparse_key(farm, sample):
    shutil.copytree(sample / "optimised", data_folder(farm, sample) / "prepared", dirs_exist_ok=True)
    restore(farm, sample).start().worker("new", data_dir=str(farm.top / "data"))
    succeeds(check_cubes(farm, sample, "open", [2, 3]))
    until(lambda: "done" in [key["optimisation"] for key in farm.node("new")["keys"]], "the sparse key")


@pytest.mark.parametrize("name", ["m31", "bn254"])
def test_a_gkr_proof_of_version_1_is_recomputed_from_the_whole_witness_and_from_nothing_less(tmp_path, name):
    circuit, witness, proof = (FIRST / f"gkr/{name}.{ending}" for ending in ("circuit", "witness", "proof"))
    outputs, public = tmp_path / "outputs", tmp_path / "public"
    assert (
        "recomputed"
        in succeeds(proofmill("gkr", "verify", circuit, witness, proof, "--outputs", outputs)).stdout
    )
    square = (3 * 5 * 1 + 5**5 + 1 + 7) ** 2  # The sample circuit's output for c = 5 and d = 1.
    assert outputs.read_text().splitlines()[1] == (f"0 {square},0,0" if name == "m31" else f"0 {square}")
    succeeds(
        proofmill("gkr", "prove", circuit, witness, tmp_path / "new", "--public", public, "--device", "cpu")
    )
    fails(proofmill("gkr", "verify", circuit, public, proof), 1, "0.1.0", "whole witness")

    changed = bytearray(proof.read_bytes())
    changed[32] ^= 1
    (tmp_path / "changed").write_bytes(changed)
    fails(proofmill("gkr", "verify", circuit, witness, tmp_path / "changed"), 1, "instance 0")


def test_the_version_1_parts_of_an_open_gkr_job_are_proved_again(farm):
    """Release 0.1.0 had proved one of this job's six partitions."""
    sample = FIRST / "gkr/open-job"
    shutil.copytree(sample / "state", farm.state, dirs_exist_ok=True)
    farm.start().worker("new")
    result, out = farm.collect("open")
    succeeds(result)
    for inputs in sample / "witness", out / "0/public.gkr":
        verified = succeeds(proofmill("gkr", "verify", sample / "circuit", inputs, out / "0/proof.gkr"))
        assert verified.stdout == "the proof is valid\n"


@pytest.mark.parametrize("sample", SAMPLES[1:], ids=lambda sample: sample.name)
def test_succinct_proofs_verify(sample):
    for name in ("m31", "bn254", "gf2"):
        files = (sample / f"gkr/{name}.{ending}" for ending in ("circuit", "public", "proof"))
        succeeds(proofmill("gkr", "verify", *files))
    succeeds(
        proofmill(
            "hash", "verify", "digest", "sha256", hashlib.sha256(b"abc").hexdigest(), sample / "abc.proof"
        )
    )


@each_sample
def test_keccak_proofs_verify(sample):
    files = (sample / f"gkr/keccak.{ending}" for ending in ("messages", "hashes", "proof"))
    succeeds(proofmill("gkr", "keccak", *files, "--verify"))


@pytest.mark.parametrize("keep", [0.5, 0])
def test_damaged_caches_are_rebuilt_in_the_newest_samples_formats(farm, keep):
    data = data_folder(farm)
    whole = contents(data / "prepared")
    for path in data.glob("*/*"):
        size = path.stat().st_size
        path.write_bytes(path.read_bytes()[: int(size * keep)] + bytes(size // 2 if keep else 0))
    prove_whole_and_in_slices(restore(farm).start())
    until(lambda: contents(data / "prepared") == whole, "the prepared forms to be written again")


def test_later_prepared_keys_are_neither_read_nor_replaced(farm):
    prepared = data_folder(farm) / "prepared"
    for path in prepared.iterdir():
        replace(path, b"prepared key 1\n", b"prepared key 12\n")
    before = contents(prepared)
    worker, counters = prove_whole_and_in_slices(restore(farm).start())
    until(lambda: worker.log.count("from a later release") == 3, "it to try to save each")
    assert (counters["prepared_reads"], contents(prepared)) == (0, before)


def test_a_later_releases_data_folder_is_refused_and_left_unchanged(farm):
    data = data_folder(farm)
    replace(data / "format", b"data 1", b"data 2")
    before = contents(data)
    farm.launch("new", data_dir=str(data)).ends(3, "worker data 2", "run the release that wrote it")
    assert contents(data) == before


def raise_journal_version(state):
    """Leaves the journal as a killed coordinator does, with the change only in the write-ahead log."""
    with closing(sqlite3.connect(state / "journal.sqlite")) as journal:
        journal.executescript("PRAGMA journal_mode = WAL; PRAGMA user_version = 3")
        left = contents(state)
    for name, data in left.items():
        (state / name).write_bytes(data)


@pytest.mark.parametrize(
    ("upgrade", "cause"),
    [
        (raise_journal_version, "is in format 3"),
        (lambda state: replace(state / "blobs/format.txt", b"store 1", b"store 2"), "blob store 2"),
    ],
    ids=["journal", "blobs"],
)
def test_a_later_releases_state_is_refused_left_unchanged_and_not_backed_up(farm, upgrade, cause):
    (restore(farm).state / "blobs" / ("0" * 64)).write_text("what this release would take for a stray")
    upgrade(farm.state)
    before = contents(farm.state)
    fails(serve(farm), 3, cause, "run the later release")
    fails(proofmill("backup", farm.top / "backup", "--config", farm.folder / "coordinator.toml"), 3, cause)
    assert contents(farm.state) == before


def test_a_later_gkr_proof_is_refused_by_its_version(tmp_path):
    proof = tmp_path / "proof"
    shutil.copy(NEWEST / "gkr/m31.proof", proof)
    replace(proof, b"PMILLGKR\2", b"PMILLGKR\3")
    result = proofmill("gkr", "verify", NEWEST / "gkr/m31.circuit", NEWEST / "gkr/m31.witness", proof)
    fails(result, 1, "has version 3")


def zero_tables(journal):
    data = journal.read_bytes()
    journal.write_bytes(data[:4096].ljust(len(data), b"\0"))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda journal: journal.unlink(), "is missing or empty"),
        (lambda journal: journal.write_bytes(b""), "is missing or empty"),
        (lambda journal: journal.write_text("no journal\n" * 100), "must be restored from a backup"),
        (zero_tables, "must be restored from a backup"),
    ],
    ids=["deleted", "emptied", "replaced", "zeroed"],
)
def test_a_lost_or_damaged_journal_stops_the_coordinator_and_no_blob_is_deleted(farm, spoil, cause):
    blobs = contents(restore(farm).state / "blobs")
    spoil(farm.state / "journal.sqlite")
    fails(serve(farm), 3, cause)
    assert contents(farm.state / "blobs") == blobs


def test_a_read_that_fails_stops_the_coordinator_and_loses_no_job(farm):
    restore(farm).start()

    def rename(old, new):
        with closing(sqlite3.connect(farm.state / "journal.sqlite", timeout=60)) as journal:
            journal.execute(f"ALTER TABLE {old} RENAME TO {new}")

    rename("jobs", "hidden")
    farm.coordinator.ends(3, "the coordinator stopped", "start it again")
    rename("hidden", "jobs")
    farm.start().worker("new")
    succeeds(check_cubes(farm, NEWEST, "open", [2, 3]))

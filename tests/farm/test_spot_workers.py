"""Ephemeral workers and named join tokens. scripts/test-sharing runs 500 workers."""

import os
import shutil
from contextlib import closing
from sqlite3 import connect
from subprocess import TimeoutExpired

import pytest
from api import Api
from farm import configure, until
from test_metrics import Prometheus
from tools import BUILD, fails, succeeds

WORKERS = 500 if "PROOFMILL_FULL_SIZE" in os.environ else 20


def spot_config(farm, name="spot"):
    config = farm.top / f"{name}.toml"
    farm.ask("join-token", "create", name, "--out", config)
    return config


def launch(farm, config, name, *flags):
    """A worker on a new host, which has nothing but the config."""
    folder = farm.top / "hosts" / str(len(farm.processes))
    options = "--config", config, "--name", name, "--device", "cpu", "--data-dir", folder
    return farm.spawn(name, BUILD / "proofmill", "worker", *options, *flags)


def joined(farm, config, name, *flags):
    worker = launch(farm, config, name, *flags)
    worker.says("joined the farm")
    return worker


def names(farm):
    return [node["name"] for node in farm.ask("status")["nodes"]]


def test_ephemeral_workers_come_and_go_and_leave_no_row_and_no_alert(unstarted):
    farm = unstarted.start(lease="4s").add()
    reader, config = Api(farm, "read"), configure(spot_config(farm), cores=1)
    prometheus = Prometheus(farm, reader.token)
    until(lambda: prometheus.series("proofmill_nodes"), "the first scrape")
    witnesses = farm.witnesses(WORKERS // 5)
    jobs = []
    for first in range(0, WORKERS, 5):
        # Some names are used again and again, and some only once.
        batch = [f"spot-{number % 10 if number % 5 < 3 else number}" for number in range(first, first + 5)]
        workers = [launch(farm, config, name, "--ephemeral") for name in batch]
        for worker in workers:
            worker.says("joined the farm")
        jobs.append(farm.submit([witnesses[first // 5]]))
        for index, worker in enumerate(workers):
            (worker.kill if (first + index) % 2 else worker.terminate)()
        for worker in workers:
            assert worker.wait(120) in (0, -9), worker.log
            farm.processes.remove(worker)
        shutil.rmtree(farm.top / "hosts")

    last = joined(farm, config, "last", "--ephemeral")
    for job in jobs:
        assert reader("getJob", job, wait="2m")["state"] == "done"
    until(lambda: prometheus.series("proofmill_node_state{node='last'}"), "a scrape that has a node")
    last.terminate()
    until(lambda: not names(farm), "every node to be forgotten")
    with closing(connect(f"file:{farm.state}/journal.sqlite?mode=ro", uri=True)) as journal:
        assert journal.execute("SELECT count(*) FROM nodes").fetchone() == (0,)
    assert farm.coordinator.log.count(" enrolled ") >= WORKERS
    until(lambda: not prometheus.series("proofmill_node_state"), "the nodes' series to end")
    assert prometheus.value("max(max_over_time(proofmill_nodes{state='lost'}[1h]))") == 0
    assert not prometheus.series("max_over_time(proofmill_node_state{state='lost'}[1h]) > 0")
    assert not prometheus.series("count_over_time(ALERTS{alertname=~'ProofmillNode.*'}[1h])")


def test_an_ephemeral_worker_that_stops_is_forgotten_at_once_and_its_proofs_count(unstarted):
    farm = unstarted.start(lease="1h").add()
    worker = farm.worker("spot", "--fault", "none", "--pause-ms", "300", ephemeral=True)
    assert farm.node("spot")["ephemeral"]
    job = farm.submit(farm.witnesses(30))
    until(lambda: farm.ask("jobs", job)["done"] > 0, "a first proof")
    worker.terminate()
    worker.ends(0)
    until(lambda: not names(farm), "the node to be forgotten")
    reader = Api(farm, "read")
    done = reader("listPartitions", job, state="done")["partitions"]
    assert len(done) == len(reader("getTimeline")["attempts"])
    assert {partition["node"] for partition in done} == {"spot"}


def test_an_idle_ephemeral_worker_that_stops_waits_until_the_coordinator_knows(unstarted):
    farm = unstarted.start(lease="1h")
    worker = farm.worker("spot", ephemeral=True)
    farm.coordinator.freeze()
    worker.terminate()
    worker.says("stopping")
    with pytest.raises(TimeoutExpired):
        worker.wait(0.3)  # It gives up after a second.
    farm.coordinator.thaw()
    worker.ends(0)
    until(lambda: not names(farm), "the node to be forgotten")


def test_the_name_of_an_ephemeral_node_passes_on_only_once_it_has_gone(farm):
    config = spot_config(farm)
    first = joined(farm, config, "spot", "--ephemeral")
    second = launch(farm, config, "spot", "--ephemeral")
    second.says("is still connected")
    first.crash()
    second.says("joined the farm")
    farm.proves(farm.witnesses(1))
    assert farm.partitions_done() == {"spot": 1}

    farm.worker("steady").crash()
    launch(farm, config, "steady", "--ephemeral").ends(2, "is enrolled already")


def test_an_ephemeral_worker_that_was_forgotten_while_cut_off_enrols_again(unstarted):
    farm = unstarted.start(lease="2s").add()
    worker = joined(farm, spot_config(farm), "spot", "--ephemeral")
    worker.freeze()
    until(lambda: not names(farm), "the node to be forgotten")
    worker.thaw()
    farm.proves(farm.witnesses(2))


def test_an_ephemeral_node_that_left_while_the_coordinator_was_down_is_forgotten(unstarted):
    farm = unstarted.start(lease="2s")
    workers = [farm.worker("spot", ephemeral=True), farm.worker("steady")]
    farm.coordinator.crash()
    for worker in workers:
        worker.crash()
    farm.start()
    until(lambda: names(farm) == ["steady"], "the ephemeral node alone to be forgotten")


def test_a_node_is_ephemeral_if_its_latest_start_was(unstarted):
    farm = unstarted.start(lease="1h")
    for ephemeral in (False, True, False):
        worker = farm.worker("a", ephemeral=ephemeral)
        assert farm.node("a")["ephemeral"] == ephemeral
        worker.crash()
        farm.until_state("a", "lost")


def test_revoking_a_node_leaves_every_named_join_token_valid(farm):
    config, own = spot_config(farm), (farm.folder / "worker.toml").read_text()
    assert config.stat().st_mode & 0o077 == 0
    worker = joined(farm, config, "first", "--ephemeral")
    assert farm.node("first")["join_token"] == "spot"
    assert "join token spot, which is unchanged" in succeeds(farm.run("node", "revoke", "first")).stdout
    worker.says("revoked")
    assert (farm.folder / "worker.toml").read_text() == own
    launch(farm, config, "first", "--ephemeral").ends(2, "is enrolled already")

    farm.worker("steady")
    assert farm.ask("node", "revoke", "steady")["join_token"] not in own
    joined(farm, config, "second", "--ephemeral")
    [listed] = farm.ask("join-token", "list")["join_tokens"]
    assert (listed["name"], listed["nodes"], listed["made_by"]) == ("spot", 1, "init")


def test_a_revoked_join_token_enrols_no_more_workers_and_its_nodes_stay(farm):
    token = succeeds(farm.run("join-token", "create", "rack")).stdout.strip()
    fails(farm.run("join-token", "create", "rack"), 2, "already")
    farm.worker("a", join_token=token)
    assert token.encode() not in b"".join(path.read_bytes() for path in farm.state.glob("journal.sqlite*"))
    farm.ask("join-token", "revoke", "rack")
    fails(farm.run("join-token", "revoke", "rack"), 2, "no join token")
    farm.launch("b", join_token=token).ends(3, "the join token is wrong")
    farm.proves(farm.witnesses(1))

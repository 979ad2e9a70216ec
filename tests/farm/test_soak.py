"""Mixed jobs while nodes and the coordinator are killed, frozen and cut off. scripts/soak runs it longer."""

import os
import random
import shutil
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from chaos import Chaos
from circuits import WITNESSES, signals
from farm import until
from tools import load, proofmill, save, succeeds

SECONDS = float(os.environ.get("PROOFMILL_SOAK_SECONDS", 60))
SEED = int(os.environ.get("PROOFMILL_SOAK_SEED", 1))
CLIENTS = 3

# What a process may hold at the end beyond what it held halfway: a factor, and then so much more.
SLACK = {"memory_mib": (1.2, 24), "descriptors": (1, 8), "threads": (1, 8), "disk_mib": (1.2, 20)}


class Client:
    """Submits one job after another, and holds each to what it asked for."""

    def __init__(self, farm, number):
        self.farm, self.number = farm, number
        self.chance = random.Random(f"{SEED} {number}")
        self.folder = farm.top / f"client-{number}"
        self.ended = Counter()

    def insist(self, *words):
        """Exit 3 acknowledges nothing, so the command is repeated."""
        return until(lambda: (result := self.farm.run(*words)).returncode != 3 and result, words[0], 300)

    def submit(self, circuit, inputs, *flags):
        job = f"{self.number}-{self.ended.total()}"
        priority = self.chance.choice(["low", "normal", "normal", "high", "critical"])
        succeeds(
            self.insist("submit", circuit, *inputs, "--detach", "--id", job, "--priority", priority, *flags)
        )
        return job

    def fetch(self, job):
        """Twice: a partition has one final result, and a proof made again would be blinded otherwise."""
        results = [self.insist("wait", job, "--out", self.folder / name) for name in ("first", "second")]
        first, second = (
            {
                path.relative_to(self.folder / name): path.read_bytes()
                for path in (self.folder / name).glob("*/*")
            }
            for name in ("first", "second")
        )
        assert first == second and results[0].returncode == results[1].returncode
        return results[0], self.folder / "first"

    def draw_input(self, index):
        """A file, and its signals or else why it must fail."""
        kind = self.chance.choices(["witness", "json", "unsatisfied", "assert"], [12, 12, 1, 1])[0]
        if kind == "witness":
            witness = self.farm.witnesses(1, self.chance.randrange(WITNESSES))[0]
            return witness, load(witness.with_suffix(".public"))
        if kind == "unsatisfied":
            return self.farm.circuits / "chain/unsatisfied.wtns", "does not satisfy"
        a = 13 if kind == "assert" else self.chance.randrange(1000, 10**9)
        return save(self.folder / f"{index}.json", {"a": a}), "ssert" if a == 13 else signals(a)

    def batch(self, *flags, cancel=False):
        inputs, expected = zip(*map(self.draw_input, range(self.chance.randint(1, 8))), strict=True)
        job = self.submit("chain", inputs, *flags)
        if cancel:
            succeeds(self.insist("cancel", job))
        result, out = self.fetch(job)
        lines = result.stderr.splitlines()
        for index, wanted in enumerate(expected):
            if (out / str(index)).exists():
                self.farm.check_proof(out / str(index), wanted)
            elif not cancel:
                assert isinstance(wanted, str), result.stderr
                assert any(f"input {index} " in line and wanted in line for line in lines), result.stderr

    def sharded(self):
        self.batch("--shards", self.chance.choice([2, 3, 5]))

    def cancelled(self):
        self.batch("--shards", self.chance.choice([1, 3]), cancel=True)

    def large(self):
        witness = self.farm.circuits / "long/witness.wtns"
        result, out = self.fetch(self.submit("long", [witness], "--shards", self.chance.choice([1, 2])))
        succeeds(result)
        self.farm.check_proof(out / "0", signals(5, "long"), "long")

    def keccak(self):
        messages = self.folder / "messages"
        messages.write_text(self.chance.randbytes(self.chance.randrange(1, 200)).hex() + "\n")
        result, out = self.fetch(self.submit("keccak", [messages]))
        succeeds(result)
        succeeds(proofmill("gkr", "keccak", messages, out / "0/hashes.txt", out / "0/proof.gkr", "--verify"))

    def work(self, stop):
        while not stop.is_set():
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder.mkdir()
            kinds = [self.batch, self.sharded, self.cancelled, self.large, self.keccak]
            kind = self.chance.choices(kinds, [20, 10, 4, 1, 1])[0]
            kind()
            self.ended[kind.__name__] += 1
            stop.wait(self.chance.uniform(0, 1.5))


def endure(chaos, clients, spare_coordinator):
    """Half of the time, after which every job has ended and been audited."""
    stop = threading.Event()
    end = time.monotonic() + SECONDS / 2
    with ThreadPoolExecutor(CLIENTS) as pool:
        running = [pool.submit(client.work, stop) for client in clients]
        try:
            while time.monotonic() < end and not any(future.done() for future in running):
                chaos.strike(spare_coordinator)
        finally:
            stop.set()
        for future in running:
            future.result()
    chaos.settle()


def test_the_promises_hold_under_chaos(unstarted, relay):
    # Jobs expire in time for the journal's size to level off.
    farm = unstarted.start(lease="3s", keep_failed_inputs="1s", keep_jobs="2m").add().add("long")
    farm.ask("circuit", "add", "keccak", "--builtin", "keccak")
    circuit_blobs = farm.blobs()
    chaos = Chaos(farm, relay, random.Random(SEED))
    clients = [Client(farm, number) for number in range(CLIENTS)]

    endure(chaos, clients, spare_coordinator=False)
    halfway = chaos.holdings()
    endure(chaos, clients, spare_coordinator=True)
    until(lambda: farm.blobs() == circuit_blobs, "every witness to be deleted")
    end = chaos.holdings()
    print(f"\njobs: {dict(sum((client.ended for client in clients), Counter()))}\nfaults: {chaos.counts}")
    print(f"halfway: {halfway}\nat the end: {end}")

    assert farm.ask("status")["jobs_open"] == 0
    assert all(process.poll() is None for process in chaos.workers.values())
    logs = "".join(process.log for process in farm.processes if "coordinator" in process.log_path.name)
    assert [line for line in logs.splitlines() if "quarantined" in line and "liar" not in line] == []
    # In a short run the caches are still filling.
    for name, held in end.items() if SECONDS >= 600 else ():
        for what, (factor, more) in SLACK.items():
            assert held[what] <= factor * halfway[name][what] + more, f"{name}'s {what} grew"

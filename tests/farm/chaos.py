"""Breaks a farm at random, and watches what its long-lived processes hold."""

import time
from pathlib import Path

from farm import until


class Chaos:
    """`steady` is never harmed, `liar` is wrong in spells, and `far` works through the relay."""

    def __init__(self, farm, relay, chance):
        self.farm, self.relay, self.chance = farm, relay, chance
        self.lie = farm.top / "lie"
        self.options = {
            "steady": ((), {}),
            "near": ((), {}),
            "far": ((), {"coordinator": relay.address}),
            "liar": (("--fault", "wrong", "--while-exists", self.lie), {}),
        }
        self.workers = {}
        self.counts = {}
        for name in self.options:
            self.launch(name)
        for name in self.options:
            farm.until_state(name, "ready")

    def launch(self, name):
        faults, keys = self.options[name]
        self.workers[name] = self.farm.launch(name, *faults, **keys)

    def victim(self):
        return self.chance.choice(["near", "far", "liar"])

    def pause(self, longest):
        time.sleep(self.chance.uniform(0, longest))

    def kill_worker(self):
        name = self.victim()
        self.workers[name].crash()
        self.pause(1)
        self.launch(name)

    def restart_worker(self):
        name = self.victim()
        self.workers[name].says("joined the farm")
        self.workers[name].terminate()
        self.workers[name].ends(0)
        self.launch(name)

    def freeze(self, process):
        process.freeze()
        self.pause(5)
        process.thaw()

    def freeze_worker(self):
        self.freeze(self.workers[self.victim()])

    def cut_link(self):
        self.relay.cut()
        self.pause(3)
        self.relay.up = True

    def tell_lies(self):
        self.lie.touch()
        self.pause(2)
        self.lie.unlink()

    def freeze_coordinator(self):
        self.freeze(self.farm.coordinator)

    def kill_coordinator(self):
        self.farm.coordinator.crash()
        self.pause(1)
        self.farm.start()

    def strike(self, spare_coordinator):
        blows = [
            self.kill_worker,
            self.restart_worker,
            self.freeze_worker,
            self.cut_link,
            self.tell_lies,
            self.freeze_coordinator,
        ]
        blow = self.chance.choice(blows + ([] if spare_coordinator else [self.kill_coordinator] * 2))
        self.counts[blow.__name__] = self.counts.get(blow.__name__, 0) + 1
        blow()
        self.pause(2)

    def settle(self):
        """Until every worker has joined and is idle. The liar may still serve its sentence."""

        def is_calm():
            nodes = self.farm.ask("status")["nodes"]
            return all(node["state"] != "lost" and node["partitions_held"] == 0 for node in nodes)

        until(is_calm, "the farm to calm down")

    def holdings(self):
        processes = {"coordinator": self.farm.coordinator, "steady": self.workers["steady"]}
        folders = {"coordinator": self.farm.state, "steady": self.farm.top / "steady"}
        return {name: holdings_of(process.pid, folders[name]) for name, process in processes.items()}


def holdings_of(pid, folder):
    process = Path(f"/proc/{pid}")
    status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
    return {
        "memory_mib": int(status["RssAnon"].split()[0]) / 1024,
        "descriptors": len(list((process / "fd").iterdir())),
        "threads": int(status["Threads"]),
        "disk_mib": sum(size_of(path) for path in folder.rglob("*")) / 2**20,
    }


def size_of(path):
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0

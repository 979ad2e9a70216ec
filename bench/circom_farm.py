"""Times a circom circuit through a real coordinator and worker, from input JSONs to verified proofs.

It proves a batch with the key's ordinary form, has the worker make the sparse form, and proves another. The
circuit's only input must be `seed`, as in circuits.circom. It prints one JSON object for each batch.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PROOFMILL = ROOT / os.environ.get("PROOFMILL_BUILD", "build") / "proofmill"
Json = dict[str, Any]


class Farm:
    def __init__(self, program: Path, folder: Path, port: int) -> None:
        self.program, self.folder, self.submitted = program, folder, 0
        self.configs = self.ask("init", folder, "--port", port)
        os.environ["PROOFMILL_CONFIG"] = self.configs["client"]

    def ask(self, *arguments: object) -> Json:
        command = [str(word) for word in (self.program, *arguments, "--json")]
        answer: Json = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        return answer

    @contextmanager
    def daemon(self, role: str, *options: str) -> Iterator[None]:
        with subprocess.Popen([self.program, role, "--config", self.configs[role], *options]) as process:
            try:
                yield
            finally:
                process.kill()

    def batch(self, proofs: int) -> Json:
        """The rate is over the card's last `proofs` proofs. Half as many before them are a warm-up."""
        seeds = range(self.submitted, self.submitted + proofs // 2 + proofs)
        self.submitted = seeds.stop
        inputs = self.folder / f"inputs-{seeds.start}"
        inputs.mkdir()
        for seed in seeds:
            (inputs / f"{seed}.json").write_text(json.dumps({"seed": str(seed)}))
        start = time.monotonic()
        self.ask("submit", "timed", inputs, "--out", self.folder / f"proofs-{seeds.start}")
        seconds = time.monotonic() - start
        card = self.ask("timeline", "--skip", seeds.stop - proofs)["cards"][0]
        rates = {
            "proofs_a_second": round(card["partitions"] / card["wall_ms"] * 1000, 2),
            "whole_batch_a_second": round(len(seeds) / seconds, 2),
        }
        return rates | {name: card[name] for name in ("kernel_efficiency", "mean_stage_ms", "mean_phase_ms")}


def measure(program: Path, arguments: argparse.Namespace) -> None:
    is_this_build = program == PROOFMILL
    proofs = arguments.proofs if is_this_build else arguments.proofs // 3
    with tempfile.TemporaryDirectory() as name:
        farm = Farm(program, Path(name), arguments.port)
        worker_options = "--device", arguments.device, "--data-dir", f"{name}/worker"
        with farm.daemon("coordinator"), farm.daemon("worker", *worker_options):
            time.sleep(1)
            while not farm.ask("status")["nodes"]:
                time.sleep(0.1)
            farm.ask("circuit", "add", "timed", arguments.key, "--wasm", arguments.wasm)
            farm.ask("circuit", "preload", "timed")
            print(json.dumps({"program": str(program), "form": "ordinary"} | farm.batch(proofs)), flush=True)
            if is_this_build:
                start = time.monotonic()
                farm.ask("circuit", "preload", "timed", "--optimised")
                making = {"form": "sparse", "making_s": round(time.monotonic() - start, 1)}
                print(json.dumps({"program": str(program)} | making | farm.batch(proofs)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("key", type=Path, help="the circuit's .zkey")
    parser.add_argument("wasm", type=Path, help="its witness program")
    parser.add_argument(
        "--beside", type=Path, help="another release's program, timed first on a third as many"
    )
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--proofs", type=int, default=192, help="how many are timed in a batch")
    parser.add_argument("--port", type=int, default=17450)
    arguments = parser.parse_args()
    for program in filter(None, (arguments.beside, PROOFMILL)):
        measure(program, arguments)


if __name__ == "__main__":
    main()

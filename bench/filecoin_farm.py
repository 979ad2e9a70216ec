"""Times one of Filecoin's circuits through a real coordinator and worker, called over gRPC as Curio calls it.

It makes a key from a seed and generates the sectors. WinningPoSts of the same size arrive while the key loads
and while other requests are proved. Filecoin's verifier judges every proof. It prints one JSON object for
each stage.

For porep-32g it takes about six minutes, an 80 GB card, 64 GiB of host memory and 52 GiB of disk. It needs
Python's grpcio, and the programs that scripts/test-filecoin builds.
"""

import argparse
import hashlib
import importlib
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import grpc
from google.protobuf import json_format

BUILD = Path(__file__).resolve().parents[1] / os.environ.get("PROOFMILL_BUILD", "build")
sys.path.append(str(BUILD / "cuzk"))
wire = importlib.import_module("proving_pb2")
Json = dict[str, Any]

# The most requests that Curio keeps pending (its MaxPending).
REQUESTS_AT_ONCE = 3
SECONDS_BETWEEN_WINNING_POSTS = 1.3


def output_of(program: str, *arguments: object) -> str:
    command = [str(word) for word in (BUILD / program, *arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def tool(*arguments: object) -> str:
    return output_of("proofmill_filecoin_tool", *arguments)


def ask(*arguments: object) -> Json:
    answer: Json = json.loads(output_of("proofmill", *arguments, "--json"))
    return answer


def report(stage: str, **figures: object) -> None:
    print(json.dumps({"stage": stage} | figures), flush=True)


def make_key(
    circuit: str, keys: Path, device: str, prepared_folder: Path | None, sparse: bool = False
) -> Json:
    """Makes a circuit's key files, and returns their entries for the manifest."""
    name = next(words[2] for words in map(str.split, tool("catalogue").splitlines()) if words[0] == circuit)
    if prepared_folder:
        digest = hashlib.blake2b(circuit.encode()).hexdigest()[:32]
        prepared_folder.mkdir(parents=True, exist_ok=True)
        if sparse:
            tool("sparse-key", circuit, prepared_folder / f"{digest}-optimised-1.prepared")
        else:
            tool("prepared-key", circuit, prepared_folder / f"{digest}.prepared")
    else:
        digest = tool("key", circuit, device).strip()
    (keys / f"{circuit}.matrices").unlink()
    vk_digest = hashlib.blake2b((keys / f"{name}.vk").read_bytes()).hexdigest()[:32]
    return {f"{name}.params": {"digest": digest}, f"{name}.vk": {"digest": vk_digest}}


@dataclass
class Request:
    path: Path
    call: bytes
    started: float = 0
    ended: float = 0
    job: str = ""

    @property
    def seconds(self) -> float:
        return round(self.ended - self.started, 3)


class Curio:
    def __init__(self, folder: Path, address: str) -> None:
        self.folder, self.address = folder, address
        self.sectors = itertools.count(1)
        self.proved: list[Request] = []

    def call(self, method: str, message: bytes) -> bytes:
        # A connection of its own, so that a small request is not queued behind a large one's bytes.
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        with grpc.insecure_channel(self.address, options) as channel:
            answer: bytes = channel.unary_unary(f"/cuzk.v1.ProvingEngine/{method}")(
                message, wait_for_ready=True
            )
            return answer

    def preload(self, circuit: str) -> None:
        self.call("PreloadSRS", wire.Circuit(circuit_id=circuit).SerializeToString())

    def generate(self, circuit: str, content: str = "") -> Request:
        """Generates a request. By default, every second PoRep is of a sector without data."""
        sector = next(self.sectors)
        text = tool("request", circuit, sector, content or ("data" if sector % 2 else "empty"))
        path = self.folder / f"{circuit}-{sector}.json"
        path.write_text(text)
        return Request(
            path, wire.ProveCall(submit=json_format.Parse(text, wire.Submit())).SerializeToString()
        )

    def prove(self, request: Request) -> Request:
        request.started = time.monotonic()
        result = wire.ProveAnswer.FromString(self.call("Prove", request.call)).result
        request.ended, request.job = time.monotonic(), result.job_id
        if result.status != wire.Result.COMPLETED:
            raise RuntimeError(f"{request.path.name} failed: {result.error_message}")
        request.path.with_suffix(".proof").write_bytes(result.proof)
        self.proved.append(request)
        return request

    def win_during(self, circuit: str, work: list[Future[Any]], watch: Callable[[], None]) -> list[float]:
        """The times of the WinningPoSts that are sent until the work ends."""
        seconds: list[float] = []
        while wait(work, SECONDS_BETWEEN_WINNING_POSTS).not_done:
            seconds.append(self.prove(self.generate(circuit)).seconds)
            watch()
        for future in work:
            future.result()
        return seconds

    def verify_all(self) -> int:
        def verify(request: Request) -> None:
            output_of("filecoin_reference", "verify", request.path.with_suffix(".proof"), request.path)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return len(list(pool.map(verify, self.proved)))


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def memory_gib(pid: int) -> float:
    """The peak so far, or on a kernel that does not keep one, the present amount."""
    fields = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return round(int(fields.get("VmHWM", fields["VmRSS"]).split()[0]) / 2**20, 2)


def steady(curio: Curio, requests: list[Request], worker: int) -> Json:
    """The card's steady-state time for one request, gaps included, skipping one request as warm-up.

    The replies' times would not do: open jobs share the card, so their replies come close together.
    """
    before = sum(card["partitions"] for card in ask("timeline")["cards"])
    cpu_before, start = cpu_seconds(worker), time.monotonic()
    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
        list(pool.map(curio.prove, requests))
    cores = (cpu_seconds(worker) - cpu_before) / (time.monotonic() - start)
    card = ask("timeline", "--skip", before + ask("jobs", requests[0].job)["partitions"])["cards"][0]
    seconds = card["wall_ms"] / 1000 / (len(requests) - 1)
    return {"seconds": round(seconds, 3), "worker_cores_used": round(cores, 2), "card": card}


def measure(arguments: argparse.Namespace, curio: Curio, winning: str, worker: int) -> None:
    circuit, count = arguments.circuit, arguments.requests
    with ThreadPoolExecutor(4) as pool:
        requests = list(pool.map(curio.generate, [circuit] * (2 * count + 4)))
        curio.preload(winning)
        report("winning alone", seconds=[curio.prove(curio.generate(winning)).seconds for _ in range(3)])

        stages: list[object] = []
        memory: list[float] = []

        def watch() -> None:
            memory.append(memory_gib(worker))
            keys = [key for key in ask("status")["nodes"][0]["keys"] if key["circuit"] == circuit]
            stages.extend(
                f"{key.get('stage') or key['tier']} {key.get('stage_percent') or ''}" for key in keys
            )

        start = time.monotonic()
        seconds = curio.win_during(winning, [pool.submit(curio.preload, circuit)], watch)
        report(
            "loading", seconds=round(time.monotonic() - start, 1), winning_seconds=seconds, status=stages[::4]
        )

        report("alone", seconds=[curio.prove(requests.pop()).seconds for _ in range(2)])
        report("steady", **steady(curio, requests[:count], worker))
        busy = [pool.submit(curio.prove, requests.pop()) for _ in range(2)]
        report("winning amid requests", seconds=curio.win_during(winning, busy, watch))

    if arguments.held_cores:
        cores = sorted(os.sched_getaffinity(worker))[: arguments.held_cores]
        for thread in os.listdir(f"/proc/{worker}/task"):
            os.sched_setaffinity(int(thread), cores)
        report(f"steady on {len(cores)} cores", **steady(curio, requests[count:], worker))
    report(
        "worker",
        peak_host_gib=max([*memory, memory_gib(worker)]),
        counters=ask("status")["nodes"][0]["counters"],
    )


def configure(folder: Path, port: int, prepared_size: str) -> tuple[Json, str]:
    """Makes a farm whose keys are in folder/keys. Returns its configs' paths, and its address for gRPC."""
    keys, address = folder / "keys", f"127.0.0.1:{port + 3}"
    keys.mkdir()
    configs = ask("init", folder / "farm", "--port", port)
    os.environ |= {"PROOFMILL_CONFIG": configs["client"], "FIL_PROOFS_PARAMETER_CACHE": str(keys)}
    own = {
        "coordinator": f'cuzk.listen = "{address}"',
        "worker": f'data_dir = "{folder}/worker"\nprepared_size = "{prepared_size}"',
    }
    for role, line in own.items():
        config = Path(configs[role])
        kept = [old for old in config.read_text().splitlines() if not old.startswith("data_dir")]
        config.write_text("\n".join([line, f'filecoin.manifest = "{keys}/manifest.json"', *kept, ""]))
    return configs, address


@contextmanager
def daemon(configs: Json, role: str, *options: str) -> Iterator[int]:
    """Runs the coordinator or the worker, and gives its process's id."""
    with subprocess.Popen([BUILD / "proofmill", role, "--config", configs[role], *options]) as process:
        try:
            yield process.pid
        finally:
            process.kill()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("circuit", help="such as porep-32g")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--requests", type=int, default=5, help="in a steady run; at least 2")
    parser.add_argument(
        "--held-cores", type=int, help="repeat the steady run with the worker on this many cores"
    )
    parser.add_argument(
        "--prepared", action="store_true", help="give the worker a prepared key, and no .params"
    )
    parser.add_argument("--port", type=int, default=17440)
    arguments = parser.parse_args()
    winning = "winning-" + arguments.circuit.split("-")[1]
    with tempfile.TemporaryDirectory() as name:
        folder, start = Path(name), time.monotonic()
        keys = folder / "keys"
        # A prepared form of a key that came from a .params would double the disk that this takes.
        configs, address = configure(folder, arguments.port, "200GiB" if arguments.prepared else "1GiB")
        prepared = folder / "worker/prepared" if arguments.prepared else None
        manifest = make_key(arguments.circuit, keys, arguments.device, prepared)
        (keys / "manifest.json").write_text(
            json.dumps(manifest | make_key(winning, keys, arguments.device, None))
        )
        report(
            "keys",
            seconds=round(time.monotonic() - start, 1),
            bytes=max(key.stat().st_size for key in keys.iterdir()),
        )
        curio = Curio(folder, address)
        with (
            daemon(configs, "coordinator"),
            daemon(configs, "worker", "--device", arguments.device) as worker,
        ):
            measure(arguments, curio, winning, worker)
        report("verified by filecoin-proofs", proofs=curio.verify_all())


if __name__ == "__main__":
    main()

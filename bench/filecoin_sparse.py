"""Times a partition with a key's sparse form, through a real coordinator and worker, called over gRPC.

It derives the sparse form of a key from a seed, once. Then it starts a worker for each cap on the card's
memory, and proves generated sectors that are not among the reference's samples. Filecoin's verifier judges
every proof.

It needs what filecoin_farm.py needs.
"""

import argparse
import json
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filecoin_farm import Curio, Json, Request, ask, configure, daemon, make_key, memory_gib, report

WARM_UP_PARTITIONS = 4


def time_partitions(curio: Curio, requests: list[Request], proved_before: int) -> Json:
    """The card's time for a partition, gaps included."""
    with ThreadPoolExecutor(len(requests)) as pool:
        list(pool.map(curio.prove, requests))
    card = ask("timeline", "--skip", proved_before + WARM_UP_PARTITIONS)["cards"][0]
    figures = {name: card[name] for name in ("partitions", "kernel_efficiency", "mean_phase_ms")}
    return {"partition_ms": round(card["wall_ms"] / card["partitions"], 1)} | figures


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("circuit", help="such as porep-32g")
    parser.add_argument("--device", default="cuda")
    parser.add_argument(
        "--gpu-memory", nargs="+", default=["all"], help="caps to try, such as all 24GiB 16GiB"
    )
    parser.add_argument("--requests", type=int, default=2, help="in each timed run")
    parser.add_argument("--port", type=int, default=17440)
    arguments = parser.parse_args()
    circuit = arguments.circuit
    with tempfile.TemporaryDirectory() as name:
        folder, start = Path(name), time.monotonic()
        configs, address = configure(folder, arguments.port, "200GiB")
        manifest = make_key(
            circuit, folder / "keys", arguments.device, folder / "worker/prepared", sparse=True
        )
        (folder / "keys/manifest.json").write_text(json.dumps(manifest))
        report("key", seconds=round(time.monotonic() - start, 1))
        curio = Curio(folder, address)
        for cap in arguments.gpu_memory:
            options = ["--device", arguments.device, *(["--gpu-memory", cap] if cap != "all" else [])]
            contents = ["data", "empty"] if circuit.startswith("porep") and cap == "all" else ["data"]
            start = time.monotonic()
            # A new coordinator starts with an empty timeline.
            with daemon(configs, "coordinator"), daemon(configs, "worker", *options) as worker:
                with ThreadPoolExecutor() as pool:
                    loading = pool.submit(curio.preload, circuit)
                    runs = {
                        content: pool.map(
                            curio.generate, [circuit] * arguments.requests, [content] * arguments.requests
                        )
                        for content in contents
                    }
                    loading.result()
                report("loaded", gpu_memory=cap, seconds=round(time.monotonic() - start, 1))
                proved = 0
                for content, requests in runs.items():
                    figures = time_partitions(curio, list(requests), proved)
                    proved += WARM_UP_PARTITIONS + figures["partitions"]
                    report(content, gpu_memory=cap, peak_host_gib=memory_gib(worker), **figures)
        report("verified by filecoin-proofs", proofs=curio.verify_all())


if __name__ == "__main__":
    main()

"""Writes a made-up log of four nodes, to time `proofmill timeline` on: timeline_log.py PARTITIONS > LOG."""

import argparse
import random

NODES = 4
EPOCH_MS = 1_800_000_000_000
PHASES = "phase.upload=4.000,phase.matrices=20.000,phase.ntt=50.000,phase.msm=180.000,phase.finish=2.000"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("partitions", type=int, help="each has six lines")
    generator = random.Random(1)
    lane_free, card_free = [0] * NODES, [0] * NODES
    for index in range(parser.parse_args().partitions):
        turn, node = divmod(index, NODES)
        begun = EPOCH_MS + 300 * turn
        synthesised = begun + generator.randint(700, 1300)
        picked_up = max(synthesised, lane_free[node])
        start = max(picked_up + 4, card_free[node])
        end = start + 252
        lane_free[node], card_free[node] = card_free[node], end
        who = f"sector-{index // 10},partition={index % 10},node=gpu-{node},attempt={index:08x},us=0"
        print(
            f"TIMELINE,{begun},SYNTH_START,{who},backlog_ms=3.000\n"
            f"TIMELINE,{synthesised},SYNTH_END,{who},synth_ms={synthesised - begun}.000\n"
            f"TIMELINE,{synthesised},CHAN_SEND,{who}\n"
            f"TIMELINE,{picked_up},GPU_PICKUP,{who},card=0\n"
            f"TIMELINE,{start},GPU_START,{who},card=0\n"
            f"TIMELINE,{end},GPU_END,{who},card=0,gpu_ms=252.000,kernel_ms=250.000,"
            f"upload_bytes=200000000,upload_gb_per_s=50.00,{PHASES}"
        )


if __name__ == "__main__":
    main()

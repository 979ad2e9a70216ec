"""Makes FOLDER/seeds/TARGET/ and FOLDER/context/, from the tests' own circuits and a few lines of text."""

import base64
import gzip
import json
import shutil
import sys
import tempfile
from pathlib import Path

from expander import BN254, GF2, M31, Segment, sample_circuit, sample_instances, write_circuit, write_witness
from fixtures import CURVES, make_fixtures
from go_module import SAMPLES, make_gnark_samples
from graphs import OPERATIONS, Graph, R, bus_graph, product_graph
from published_keys import arkzkey, chunks
from test_timeline import CUZK, FOUR
from test_wasm import CONTROL, build, expressions
from tools import ROOT, Container, proofmill, succeeds
from witness_fixtures import make_witness_fixtures

BYTES = base64.b64encode(bytes(range(32))).decode()
REQUESTS = [
    {"proof_kind": "POREP_SEAL_COMMIT", "registered_proof": 8, "miner_id": "1000", "vanilla_proof": "e30="},
    {
        "proof_kind": "WINNING_POST",
        "registered_proof": 0,
        "randomness": BYTES,
        "vanilla_proofs": ["AA", "_w=="],
    },
]

# Each of these is also a seed with a byte-order mark and CRLF, and in UTF-16.
FILES = {
    "signals_json": ['["1", 18446744073709551617,\n" 0xfF "]'],
    "input_json": [
        '{"a": "-0x1f",\n"b": [[1.5e3, true], ["0b11", "\\u0037\\n"]]}',
        '{"s": [{"end": {"x": 2, "y": [3, 4]}}, {"end.x": "0o7"}], "t[0].u": 120e-1}',
    ],
    "public_inputs": ['{"b": [[1.5e3, true], ["0b11", 7]], "secret": 5, "a": "-0x1f"}'],
    "input_batch": ['{"a": "\\"}"}\n\n{"a": [2]}\n', '[{"a": [1, {}]},\nnull, {}]', '{\n"a": 1\n}\n{\n}'],
    "sym": ["1,1,0,main.c\n2,2,0,main.a\n3,3,0,main.b\n4,-1,1,main.s[0].x\n"],
    "keccak_messages": ["616263\n0x\n 0xCC\n" + "a3" * 140],
    "key_manifest": [json.dumps({"a.vk": {"digest": "0f" * 16, "sector_size": 2048}})],
    "filecoin_request": [json.dumps(request, indent=1) for request in REQUESTS],
    "timeline": ["\n".join(FOUR[:12]), "\n".join(CUZK)],
    "config_edit": [
        "a = 1\ncertificate = '''\nx\n'''  # old\n[http]\ncertificate = 'y'",
        "role = 'client'\n",
    ],
}

TEXTS = {
    "variable": ["true", "16GiB", "1.5", "cpu, cuda:0", '["a", "b"]', '{listen = "a:1"}'],
    "size": ["16GiB", "1.5 GB", "512m", "7 B", "2Ti"],
    "duration": ["250ms", "1.5 min", "7d", "1e3"],
    "endpoint": ["farm.example", "10.0.0.1:9000", "[fd00::1]:7420"],
    "network": ["10.0.0.0/24", "fd00::/8", "::ffff:192.0.2.7"],
    "device": ["auto", "cpu", "cuda:12"],
    "common_name": ["guest 0", "worker 17", "client 0"],
    "rpc_error": ["remote exception: proofmill error 2it is wrong\x1fmend it"],
    "http_target": [
        "GET /healthz?probe",
        "GET /v1/jobs?state=done&limit=10&circuit=a%20b+c",
        "POST /v1/jobs?circuit=auth&priority=high&shards=2&wait=60s",
        "PUT /v1/circuits/%C3%A9",
    ],
    "multipart": [
        'multipart/form-data; boundary="e"\nbefore\r\n--e\r\n'
        'Content-Disposition: form-data; name="input"; filename="a;b.json"\r\n\r\n{}\r\n--e \r\n'
        "Content-Type: text/plain\r\ncontent-disposition: form-data; name=key\r\n\r\n\r\n--\r\n--e--\r\n"
    ],
}


def saved(text):
    windows = "\ufeff" + text.replace("\n", "\r\n")
    return [text.encode(), windows.encode(), windows.encode("utf-16-le"), windows.encode("utf-16-be")]


def circom_seeds(context):
    files = {
        "zkey": "0.zkey",
        "wtns": "witness.wtns",
        "r1cs": "circuit.r1cs",
        "r1cs_check": "circuit.r1cs",
        "key_json": "vk.json",
        "proof_json": "proof.json",
    }
    for curve in CURVES:
        folder = shutil.copytree(make_fixtures() / curve / "one_constraint", context / curve)
        for target, name in files.items():
            yield target, (folder / name).read_bytes()
        yield "ceremony", Container(folder / "key.zkey").sections[10]
    yield "r1cs", (make_fixtures() / "bn128/no_public/circuit.r1cs").read_bytes()
    for program in ("bn128/plain", "circom-2.0"):
        yield "circom_wasm", (make_witness_fixtures() / program / "circuit.wasm").read_bytes()


def published_seeds():
    zkey = make_fixtures() / "bn128/no_public/0.zkey"
    joined = b"".join(chunks(zkey).values())
    yield "zkey_chunks", joined
    for compressed in (False, True):
        yield "arkzkey", arkzkey(zkey, compressed)
    for content in (zkey.read_bytes(), joined, arkzkey(zkey)):
        yield "gzipped_key", gzip.compress(content[:30], mtime=0) + gzip.compress(content[30:], mtime=0)
    every = Graph(a=1, b=3)
    operands = [every.constant(R // 3), *every.inputs[2:]]
    every.wires += [every(name, *operands[: kind - 2]) for name, (kind, _, _) in OPERATIONS.items()]
    for graph in (every.encode(), product_graph().encode(prime=None), bus_graph()):
        yield "graph", graph


def wasm_seeds(scratch):
    for cases in (CONTROL[:8], CONTROL[8:], list(expressions())[len(CONTROL) :: 19]):
        yield "wasm", build(scratch, cases)[0].read_bytes()


def expander_seeds(context, scratch):
    for name, modulus in (("m31", M31), ("bn254", BN254)):
        yield "expander_circuit", sample_circuit(context / f"{name}.circuit", modulus).read_bytes()
        witness = write_witness(context / f"{name}.witness", sample_instances(3, modulus)[0], modulus, 1)
        yield "expander_witness", witness.read_bytes()
        yield "gkr_version_1", (ROOT / f"tests/stored/1/gkr/{name}.proof").read_bytes()
    yield "expander_circuit", sample_circuit(scratch / "circuit", GF2).read_bytes()
    # With no output that must be zero, so that any inputs have a proof.
    layer = Segment(2, 2, mul=[(0, 1, 0, "random")], add=[(1, 1, 2)], custom=[(12345, 0, 1, 1)])
    yield "expander_circuit", write_circuit(scratch / "circuit", [layer], [0, 0], outputs=2).read_bytes()


def gnark_seeds(context):
    samples = make_gnark_samples(context / "gnark")
    files = {
        "gnark_verifying_key": ("vk.bin", "vk.raw"),
        "gnark_proof": ("proof-sha256.bin", "proof-sha256.raw"),
        "gnark_public": ("public.bin",),
        "gnark_key": ("key",),
    }
    for target, names in files.items():
        yield from ((target, (samples / sample / name).read_bytes()) for sample in SAMPLES for name in names)
    yield "gnark_request", (samples / "bn254-2/request").read_bytes()


def config_seeds(context):
    succeeds(proofmill("init", context / "farm"))
    for path in sorted((context / "farm").glob("*.toml")):
        lines = [line.removeprefix("# ") for line in path.read_text().splitlines()]
        comments = [line[2:] for line in path.read_text().splitlines() if line.startswith("# ")]
        keys = [line for line in lines if line not in comments or line.split(" ")[1:2] == ["="]]
        yield "config", "\n".join(keys).encode()
    for path in sorted((ROOT / "examples/scenarios").iterdir()):
        lines = [line for line in path.read_text().splitlines() if not line.startswith("#")]
        yield "scenario", "\n".join(lines).encode()


def main(folder):
    context = folder / "context"
    for old in (context, folder / "seeds"):
        shutil.rmtree(old, ignore_errors=True)
    context.mkdir(parents=True)
    seeds = [(target, text.encode()) for target, texts in TEXTS.items() for text in texts]
    seeds += [(target, form) for target, texts in FILES.items() for text in texts for form in saved(text)]
    with tempfile.TemporaryDirectory() as name:
        seeds += [*wasm_seeds(Path(name)), *expander_seeds(context, Path(name))]
    seeds += [*circom_seeds(context), *published_seeds(), *gnark_seeds(context), *config_seeds(context)]
    for number, (target, content) in enumerate(seeds):
        (folder / "seeds" / target).mkdir(parents=True, exist_ok=True)
        (folder / "seeds" / target / str(number)).write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

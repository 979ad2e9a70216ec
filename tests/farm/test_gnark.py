"""gnark's Groth16: the Go package's own tests, alone and on a farm; `verify`; the contract; the manual."""

import json
import os
import shutil

import pytest
from farm import Farm
from go_module import CURVES, MODULE, SAMPLES, build_go_programs, go_environment, make_gnark_samples
from manual import Page
from tools import BUILD, ROOT, fails, proofmill, run, succeeds

HASHES = ("rfc9380", "sha256", "keccak256")


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return make_gnark_samples(tmp_path_factory.mktemp("gnark") / "samples")


@pytest.fixture(scope="module")
def go_farm(tmp_path_factory):
    farm = Farm(tmp_path_factory.mktemp("gnark-farm"), None)
    try:
        farm.start().worker("one")
        yield farm
    finally:
        farm.close()


def run_go_tests(**variables):
    tests = build_go_programs() / "tests"
    printed = succeeds(run(tests, "-test.v", env=go_environment(**variables))).stdout
    assert printed.count("--- PASS: TestGnarkAcceptsTheProofs/") == 6
    return printed


def test_the_go_packages_solver_and_its_arithmetic():
    succeeds(run("go", "test", "-vet=off", "./internal/...", cwd=MODULE, env=go_environment(), timeout=1800))


def test_the_go_package_on_this_host():
    run_go_tests()


def test_the_go_package_on_a_farm(go_farm):
    def token(role):
        return succeeds(go_farm.run("token", "create", f"go-{role}", "--role", role)).stdout

    printed = run_go_tests(
        PROOFMILL_FARM_URL=f"https://127.0.0.1:{go_farm.port + 1}",
        PROOFMILL_FARM_TOKEN=token("admin"),
        PROOFMILL_FARM_CA=str(go_farm.folder / "ca.pem"),
        PROOFMILL_TEST_SUBMIT_TOKEN=token("submit"),
        PROOFMILL_CONFIG=str(go_farm.folder / "client.toml"),
    )
    assert "--- SKIP" not in printed
    assert go_farm.node("one")["state"] == "ready" and go_farm.partitions_done()["one"] > 40


def verify(sample, proof, *flags, key="vk.bin", public="public.bin"):
    return proofmill("verify", sample / key, sample / public, sample / proof, *flags)


@pytest.mark.parametrize("name", SAMPLES)
def test_verify_reads_what_gnark_saves(samples, name):
    sample = samples / name
    for key, proof in (("vk.bin", "proof-rfc9380.raw"), ("vk.raw", "proof-rfc9380.bin")):
        assert succeeds(verify(sample, proof, key=key)).stdout == "the proof is valid\n"
    for hash in HASHES[1:]:
        succeeds(verify(sample, f"proof-{hash}.bin", "--hash-to-field", hash))
        if not name.endswith("0"):
            fails(verify(sample, f"proof-{hash}.bin"), 1, f"it was made for --hash-to-field {hash}")
    fails(verify(sample, "proof-rfc9380.bin", public="other-public.bin"), 1, "pairing equation")


def changed(source, target, change):
    target.write_bytes(change(source.read_bytes()))
    return target


@pytest.mark.parametrize("curve", CURVES)
def test_verify_checks_the_commitments(samples, tmp_path, curve):
    size = 64 if curve == "bn254" else 96
    two, none = samples / f"{curve}-2", samples / f"{curve}-0"
    listed = 4 * size + 4

    def check(sample, change, cause):
        proof = changed(sample / "proof-rfc9380.raw", tmp_path / "proof", change)
        fails(verify(sample, proof), 1, cause)

    check(two, lambda raw: raw[:-size] + raw[:size], "proof of knowledge")
    check(none, lambda raw: raw[:-size] + raw[:size], "proof of knowledge")
    check(two, lambda raw: raw[:listed] + raw[:size] + raw[listed + size :], "pairing equation")
    # A commitment that the key does not expect could cancel any change of the public inputs.
    check(none, lambda raw: raw[: listed - 1] + b"\1" + raw[:size] + raw[listed:], "the key expects 0")


def test_verify_says_what_is_wrong_with_a_file(samples, tmp_path):
    sample, proof = samples / "bn254-1", "proof-rfc9380.bin"

    def edited(name, change):
        return changed(sample / name, tmp_path / name, change)

    fails(verify(sample, proof, public="witness.bin"), 2, "is a whole witness, with 1 secret value")
    fails(verify(sample, proof, public=proof), 2, "is not a public witness of gnark's")
    fails(verify(sample, samples / "bls12_381-1" / proof), 2, "is not a proof of gnark's on BN254")
    fails(verify(sample, edited(proof, lambda data: data[:-1])), 2, "CommitmentPok is cut short")
    fails(verify(sample, proof, key=edited("vk.bin", lambda data: data + b"\n")), 2, "1 byte too many")
    too_large = edited("public.bin", lambda data: data[:-32] + b"\xff" * 32)
    fails(verify(sample, proof, public=too_large), 1, "not below the prime r")

    # Gamma replaces delta.
    weak = edited("vk.raw", lambda data: data[:448] + data[256:384] + data[576:])
    fails(verify(sample, proof, key=weak), 2, "anyone can forge proofs")
    fails(verify(sample, proof, "--allow-forgeable-key", key=weak), 1, "pairing equation")
    snarkjs = ROOT / "tests/samples/snarkjs-0.1.31"
    flags = "--hash-to-field", "sha256"
    fails(verify(snarkjs, "proof.json", *flags, key="vk.json", public="public.json"), 2, "for gnark's files")


def test_a_farm_holds_a_proof_to_its_request(go_farm, samples, tmp_path):
    sample = samples / "bn254-2"
    go_farm.ask("circuit", "add", "two", sample / "key")
    succeeds(go_farm.run("submit", "two", sample / "request", "--out", tmp_path / "out"))
    result = tmp_path / "out/0"
    assert (result / "public.bin").read_bytes() == (sample / "public.bin").read_bytes()
    succeeds(verify(sample, result / "proof.bin"))

    # After the header come two public signals, two derived values and two commitments.
    def swapped(start, size):
        middle, end = start + size, start + 2 * size
        return lambda data: data[:start] + data[middle:end] + data[start:middle] + data[end:]

    for start, size in ((32, 32), (96, 32), (160, 64)):
        request = changed(sample / "request", tmp_path / f"from-{start}", swapped(start, size))
        refused = go_farm.run("submit", "two", request, "--out", tmp_path / f"out-{start}")
        assert refused.returncode == 1 and not list(tmp_path.glob(f"out-{start}/*/proof.bin")), refused.stderr
    for other, cause in (
        (samples / "bn254-1/request", "another circuit"),
        (sample / "witness.bin", "Go package"),
    ):
        refused = go_farm.run("submit", "two", other, "--out", tmp_path / "none")
        assert refused.returncode == 2 and cause in refused.stderr


@pytest.mark.parametrize("curve", CURVES)
def test_a_farm_proves_the_keys_and_requests_of_every_release(go_farm, tmp_path, curve):
    stored = sorted(ROOT.glob(f"tests/stored/*/gnark/{curve}"))
    assert stored
    for number, sample in enumerate(stored):
        name, out = f"stored-{curve}-{number}", tmp_path / str(number)
        go_farm.ask("circuit", "add", name, sample / "key")
        succeeds(go_farm.run("submit", name, sample / "request", "--out", out))
        succeeds(verify(sample, out / "0/proof.bin"))


def test_a_farm_refuses_a_key_with_another_verifying_key(go_farm, samples, tmp_path):
    sample = samples / "bn254-1"
    own, other = (sample / "vk.raw").read_bytes(), (samples / "bn254-2/vk.raw").read_bytes()
    key = changed(sample / "key", tmp_path / "key", lambda data: data.replace(own, other[:576] + own[576:]))
    fails(go_farm.run("circuit", "add", "mixed", key), 2, "the verifying key of another proving key")


def test_the_contract_that_gnark_exports_accepts_the_proofs(samples, tmp_path):
    for name in ("package.json", "package-lock.json"):
        shutil.copy(ROOT / "examples/contract" / name, tmp_path)
    shutil.copy(ROOT / "tests/clients/gnark_contract.js", tmp_path)
    succeeds(run("npm", "ci", "--no-audit", "--no-fund", "--prefer-offline", cwd=tmp_path))

    def contract(commitments):
        sample = samples / f"bn254-{commitments}"
        raw = (sample / "proofmill-proof.raw").read_bytes()
        proof = raw[:256] + (raw[260:] if commitments else b"")
        calls = [proof + (sample / name).read_bytes()[12:] for name in ("public.bin", "other-public.bin")]
        return {"source": (sample / "Verifier.sol").read_text(), "calls": [call.hex() for call in calls]}

    # gnark's contract takes at most one commitment.
    listed = json.dumps([contract(0), contract(1)])
    verdicts = succeeds(run("node", "gnark_contract.js", input=listed, cwd=tmp_path)).stdout
    assert json.loads(verdicts) == [[True, False]] * 2
    shutil.rmtree(tmp_path / "node_modules")


def test_the_manual_s_example_runs_outside_the_checkout(go_farm, tmp_path):
    build_go_programs()
    shutil.copytree(MODULE, tmp_path / "clone/clients/go")
    folder = tmp_path / "example"
    folder.mkdir()
    (folder / "farm").symlink_to(go_farm.folder)
    page = Page(ROOT / "docs/clients/go.md")
    page.write_files(folder)
    assert not succeeds(run("gofmt", "-d", folder / "main.go")).stdout

    blocks = [block.text for block in page.blocks if block.language == "sh" and not block.excuse]
    script = "".join([*blocks, "go vet .\n"]).replace(":7421", f":{go_farm.port + 1}")
    environment = go_environment(
        PATH=f"{BUILD}:{os.environ['PATH']}",
        CLONE=str(tmp_path / "clone"),
        PROOFMILL_CONFIG="farm/client.toml",
        PROOFMILL_PROGRAM="",
    )
    before = go_farm.partitions_done()["one"]
    printed = succeeds(run("bash", "-euc", script, cwd=folder, env=environment)).stdout
    assert printed.count("gnark accepts the proof\n") == 2 and "the proof is valid\n" in printed
    assert go_farm.partitions_done()["one"] == before + 1

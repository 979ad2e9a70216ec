"""Proofmill, snarkjs and rapidsnark read each other's files."""

import struct

import pytest
from fixtures import CIRCUITS
from tools import ROOT, Container, load, proofmill, prove, save, snarkjs, snarkjs_accepts, succeeds

each_circuit = pytest.mark.parametrize("name", CIRCUITS)


def shared(name):
    folder = ROOT.parent / "shared/data" / name
    if not folder.is_dir():
        pytest.skip(f"{name}'s published files are not in ../shared/data")
    return folder


@each_circuit
def test_snarkjs_accepts_our_proof(made, curve, name, out):
    folder = made / curve / name
    header = Container(folder / "key.zkey").sections[2]
    after_primes = 4 + header[0] + 4 + 32
    assert struct.unpack_from("<II", header, after_primes + 4) == CIRCUITS[name][1:]

    result = succeeds(prove(folder / "key.zkey", folder / "witness.wtns", out))
    assert result.stdout + result.stderr == ""
    assert load(out / "public.json") == load(folder / "public.json")
    assert load(out / "proof.json").keys() == load(folder / "proof.json").keys()
    assert snarkjs_accepts(folder / "vk.json", out)


@each_circuit
def test_we_accept_the_proof_of_snarkjs_also_in_the_form_of_rapidsnark(made, curve, name, out):
    folder = made / curve / name
    proof = load(folder / "proof.json")
    del proof["curve"]
    for path in (folder / "proof.json", save(out / "proof.json", proof)):
        result = succeeds(proofmill("verify", folder / "vk.json", folder / "public.json", path))
        assert result.stdout == "the proof is valid\n"


@each_circuit
def test_the_exported_key_equals_that_of_snarkjs(made, curve, name, out):
    folder = made / curve / name
    succeeds(proofmill("key", "export", folder / "key.zkey", out / "vk.json"))
    assert list(load(out / "vk.json").items()) == list(load(folder / "vk.json").items())


def check_dev_setup(circuit, witness, out):
    key = out / "key.zkey"
    assert "for tests only" in succeeds(proofmill("key", "dev-setup", circuit, key)).stderr
    succeeds(snarkjs("zkey", "export", "verificationkey", key, out / "vk.json"))
    succeeds(snarkjs("groth16", "prove", key, witness, out / "proof.json", out / "public.json"))
    assert snarkjs_accepts(out / "vk.json", out)
    succeeds(prove(key, witness, out))
    succeeds(proofmill("verify", out / "vk.json", out / "public.json", out / "proof.json"))


@pytest.mark.parametrize("name", ["no_public", "no_private", "domain_full", "bits"])
def test_snarkjs_proves_with_a_key_from_dev_setup(made, curve, name, out):
    check_dev_setup(made / curve / name / "circuit.r1cs", made / curve / name / "witness.wtns", out)


def test_the_example_proves(made, out):
    check_dev_setup(made / "merkle/merkle.r1cs", made / "merkle/witness.wtns", out)
    assert snarkjs_accepts(out / "vk.json", out)


def test_sections_may_come_in_any_order(chain, tmp_path, out):
    key, witness = Container(chain / "key.zkey"), Container(chain / "witness.wtns")
    for file in (key, witness):
        file.sections = dict(reversed(file.sections.items()))
    succeeds(prove(key.save(tmp_path / "key"), witness.save(tmp_path / "witness"), out))
    assert snarkjs_accepts(chain / "vk.json", out)


def test_the_published_key_of_rapidsnark_proves(out):
    folder = shared("rapidsnark")
    succeeds(prove(folder / "circuit_final.zkey", folder / "witness.wtns", out))
    assert snarkjs_accepts(folder / "verification_key.json", out)
    succeeds(proofmill("key", "export", folder / "circuit_final.zkey", out / "vk.json"))
    assert load(out / "vk.json") == load(folder / "verification_key.json")


def test_the_published_circuit_of_snarkjs_proves(out):
    folder = shared("snarkjs")
    check_dev_setup(folder / "circuit.r1cs", folder / "witness.wtns", out)

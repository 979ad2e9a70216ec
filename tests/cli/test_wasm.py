"""The compiler and the interpreter on modules written for the purpose, beside Node.js's engine."""

import itertools
import os

import pytest
from tools import Container, fails, proofmill, run, save, snarkjs, succeeds
from witness_fixtures import PRIMES

PRIME = "".join(f"\\{byte:02x}" for byte in PRIMES["bn128"].to_bytes(32, "little"))
WORDS = [0, 1, -1, 5, 33, 128, 2**31 - 1, 2**31, 0x80FF_8000_FFFF_7F81, 2**63]
BINARY = ["add", "sub", "mul", "and", "or", "xor", "shl", "shr_s", "shr_u", "rotl", "rotr"]
DIVISIONS = ["div_s", "div_u", "rem_s", "rem_u"]
COMPARISONS = ["eq", "ne", "lt_s", "lt_u", "gt_s", "gt_u", "le_s", "le_u", "ge_s", "ge_u"]

HELPERS = """
  (type $pair (func (param i64 i32) (result i64)))
  (func $first (type $pair) (local.get 0))
  (func $second (type $pair) (i64.extend_i32_s (local.get 1)))
  (func $six (param i32 i64 i32 i64 i32 i64) (result i64) (local MANY)
    (i64.xor (local.get 45) (i64.sub (i64.mul (local.get 1) (local.get 3)) (i64.rotl (local.get 5)
      (i64.extend_i32_u (i32.sub (local.get 0) (i32.mul (local.get 2) (local.get 4)))))))
    (local.set 45 (local.get 1)))
  (func $endless (call $endless))
  (table 4 funcref) (elem (i32.const 0) $first $second $endless)
""".replace("MANY", "i64 " * 40)

# Each snippet computes an i64, from the i64s $x and $y and their low halves $a and $b.
CONTROL = [
    "(select (local.get $x) (i64.add (local.get $y) (i64.const 7)) (local.get $b))",
    "(if (result i64) (i32.eqz (local.get $a)) (then (local.get $y)) (else (i64.const -9)))",
    "(i64.add (local.get $x) (block (result i64)"
    " (drop (br_if 0 (local.get $y) (local.get $a))) (i64.const 3)))",
    "(block (result i64) (i64.add (i64.const 10) (block (result i64) (i64.add (i64.const 200)"
    " (block (result i64) (br_table 0 1 2 1 0 2 (local.get $y) (local.get $a)))))))",
    "(local.get $x) (local.set $x (local.get $y))"
    " (i64.sub (local.tee $y (i64.const 4))) (i64.mul (local.get $x))",
    "(local.get $x) (if (local.get $a) (then (local.set $x (i64.const 1)))) (i64.sub (local.get $x))",
    "(loop (result i64) (local.set $x (i64.add (local.get $x) (local.get $y)))"
    " (br_if 0 (local.tee $a (i32.shr_u (local.get $a) (i32.const 3)))) (local.get $x))",
    "(block (if (local.get $b) (then (return (local.get $x)) (i32.add) (drop))))"
    " (br 0 (i64.const 2)) (i64.mul)",
    "(i64.add (i64.const 5) (i64.mul (local.get $x) (local.get $y))) (i64.xor (i64.clz (local.get $x)))",
    "(call_indirect (type $pair) (local.get $x) (local.get $b) (i32.and (local.get $a) (i32.const 1)))",
    "(call $six (local.get $a) (local.get $x) (local.get $b) (local.get $y) (i32.const -3) (i64.const -77))",
    "(i64.extend_i32_u (i32.add (local.get $a) (i32.const -2)))",
    "(i64.extend_i32_s (i32.sub (local.get $a) (i32.const 0x7fffffff)))",
    "(i64.extend_i32_u (i32.add (memory.grow (i32.const 0)) (memory.size)))",
    "(i64.load (i32.add (i32.or (local.get $a) (i32.const -8)) (i32.const 80)))",
    "(i64.extend_i32_u (i32.add (i32.mul (i32.const 1) (i32.add (local.get $a) (i32.const 7)))"
    " (i32.mul (i32.sub (local.get $b) (i32.const 3)) (i32.const -40))))",
    "(i64.mul (i64.add (i64.add (local.get $x) (i64.const -5))"
    " (i64.add (local.get $y) (i64.const 0x1234567890))) (i64.const 0x9876543211))",
    "(local.get $x) (i64.mul (local.get $y) (local.get $y)) (block (local.set $x (i64.const 1))) (i64.sub)",
]


def widened(kind, expression):
    return f"(i64.extend_i32_u {expression})" if kind == "i32" else expression


def expressions():
    yield from CONTROL
    for kind, bits, first, second in (("i32", 32, "$a", "$b"), ("i64", 64, "$x", "$y")):
        x, y = f"(local.get {first})", f"(local.get {second})"
        constants = [f"({kind}.const {value % 2**bits})" for value in (3, -129, 0x1234_5678_9ABC_DEF1)]
        pairs = [(x, y), (constants[1], y), constants[1:], *((x, constant) for constant in constants)]
        for name, (left, right) in itertools.product(BINARY + DIVISIONS + COMPARISONS, pairs):
            if name in DIVISIONS:
                right = f"({kind}.xor {right} ({kind}.const 6))"
            yield widened("i32" if name in COMPARISONS else kind, f"({kind}.{name} {left} {right})")
        sizes = [8, 16, 32][: bits // 32 + 1]
        yield widened("i32", f"({kind}.eqz {x})")
        for name in ["clz", "ctz", "popcnt", *(f"extend{size}_s" for size in sizes)]:
            yield widened(kind, f"({kind}.{name} {x})")
        fill = "(i64.store (i32.const 201) (local.get $y))"
        for name in ["load", *(f"load{size}_{sign}" for size in sizes for sign in "su")]:
            yield fill + widened(kind, f"({kind}.{name} offset=200 (i32.const 1))")
        for name in ["store", *(f"store{size}" for size in sizes)]:
            yield f"{fill} ({kind}.{name} offset=1 (i32.const 200) {x}) (i64.load (i32.const 201))"


def build(folder, cases, extra=""):
    """A module that speaks circom's protocol. Each wire but the first hashes one case over WORDS."""
    functions = "\n".join(
        f"(func $case{i} (param $x i64) (param $y i64) (result i64) (local $a i32) (local $b i32)"
        f" (local.set $a (i32.wrap_i64 (local.get $x))) (local.set $b (i32.wrap_i64 (local.get $y))) {case})"
        for i, case in enumerate(cases)
    )
    choice = "\n".join(
        f"(if (i32.eq (local.get $wire) (i32.const {i + 1}))"
        f" (then (return (call $case{i} (local.get 1) (local.get 2)))))"
        for i in range(len(cases))
    )
    words = "".join(f"\\{byte:02x}" for word in WORDS for byte in (word % 2**64).to_bytes(8, "little"))
    size = len(WORDS)
    constants = {
        "getVersion": 2,
        "getSharedRWMemoryStart": 0,
        "getFieldNumLen32": 8,
        "getInputSize": 0,
        "getMessageChar": 0,
        "getWitnessSize": len(cases) + 1,
    }
    answers = "\n".join(
        f'(func (export "{name}") (result i32) (i32.const {n}))' for name, n in constants.items()
    )
    copy_prime = "".join(
        f"(i64.store (i32.const {i}) (i64.load (i32.const {64 + i})))" for i in range(0, 32, 8)
    )
    (folder / "module.wat").write_text(f"""(module {extra}
      (memory (export "memory") 1) (data (i32.const 64) "{PRIME}") (data (i32.const 512) "{words}")
      {HELPERS} {functions} {answers}
      (func $case (param $wire i32) (param i64 i64) (result i64) {choice} (i64.const 0))
      (func (export "init") (param i32))
      (func (export "setInputSignal") (param i32 i32 i32))
      (func (export "getRawPrime") {copy_prime})
      (func (export "readSharedRWMemory") (param i32) (result i32)
        (i32.load (i32.shl (local.get 0) (i32.const 2))))
      (func (export "getWitness") (param $wire i32) (local $i i32) (local $hash i64)
        (loop
          (local.set $hash (i64.add (i64.rotl (i64.mul (local.get $hash) (i64.const 1000003)) (i64.const 29))
            (call $case (local.get $wire)
              (i64.load offset=512 (i32.shl (i32.div_u (local.get $i) (i32.const {size})) (i32.const 3)))
              (i64.load offset=512 (i32.shl (i32.rem_u (local.get $i) (i32.const {size})) (i32.const 3))))))
          (br_if 0 (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const {size**2}))))
        (i64.store (i32.const 0) (select (local.get $hash) (i64.const 1) (local.get $wire)))
        (i64.store (i32.const 8) (i64.const 0))
        (i64.store (i32.const 16) (i64.const 0))
        (i64.store (i32.const 24) (i64.const 0))))""")
    succeeds(run("wat2wasm", folder / "module.wat", "-o", folder / "module.wasm"))
    return folder / "module.wasm", save(folder / "input.json", {})


@pytest.fixture(params=[{}, {"PROOFMILL_INTERPRET": "1"}], ids=["compiled", "interpreted"])
def environment(request):
    return os.environ | request.param


def test_every_integer_instruction_computes_what_it_does_in_node(environment, out):
    cases = list(expressions())
    arguments = build(out, cases)
    succeeds(snarkjs("wtns", "calculate", *arguments, out / "theirs.wtns"))
    succeeds(proofmill("witness", *arguments, out / "ours.wtns", env=environment))
    ours, theirs = (Container(out / name).sections[2][32:] for name in ("ours.wtns", "theirs.wtns"))
    assert len(theirs) == 32 * len(cases)
    assert [case for i, case in enumerate(cases) if ours[32 * i :][:32] != theirs[32 * i :][:32]] == []


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("(i64.load (i32.const 65529))", "reaches outside its memory"),
        ("(i64.load (i32.sub (local.get $a) (i32.const 8)))", "reaches outside its memory"),
        ("(i64.load offset=0xffffffff (i32.const 1))", "reaches outside its memory"),
        ("(i64.store offset=0xffffffff (i32.const -1) (local.get $x)) (local.get $x)", "reaches outside"),
        ("(i64.div_s (local.get $x) (i64.const -1))", "divides by zero"),
        ("(call $endless) (local.get $x)", "recurses too deeply"),
        ("(unreachable)", "marked unreachable"),
        ("(memory.grow (i32.const 65536)) (i64.extend_i32_u)", "more memory than its limit"),
        *(
            (
                f"(call_indirect (type $pair) (local.get $x) (local.get $a) (i32.const {index}))",
                "that it lacks",
            )
            for index in (2, 3, 4, -1)
        ),
    ],
)
def test_a_trap_ends_the_program_but_not_the_helper_process(case, cause, environment, out):
    fails(proofmill("witness", *build(out, [case]), out / "witness.wtns", env=environment), 1, cause)


@pytest.mark.parametrize(
    ("case", "extra", "cause"),
    [
        ("(i64.trunc_f64_s (f64.const 1))", "", "not on integers"),
        ("(local.get $x)", '(import "env" "open" (func))', 'imports "env.open"'),
        ("(local.get $x)", '(import "runtime" "exceptionHandler" (func))', "imports"),
        ("(local.get $x)", "(global i32 (i32.const 0))", "global variables"),
        ("(local.get $x)", "(start $endless)", "start function"),
        ("(local.get $x)", '(data (i32.const 65535) "ab")', "does not fit its memory"),
    ],
)
def test_a_module_that_circom_would_not_write_is_refused(case, extra, cause, out):
    result = proofmill("witness", *build(out, [case], extra), out / "witness.wtns")
    fails(result, 2, "is not a circom witness program", cause)

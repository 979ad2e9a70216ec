"""A folder of inputs: nothing in it that looks like an input is passed over silently, and nothing hangs."""

import gzip
import os
import shutil

import pytest
from tools import fails, save, succeeds

INPUT = b'{"a": 2}'


@pytest.fixture
def folder(tmp_path):
    made = tmp_path / "inputs"
    made.mkdir()
    save(made / "1.json", {"a": 1})
    return made


def submit(farm, folder):
    return farm.run("submit", "chain", folder, "--detach")


def test_a_file_that_looks_like_an_input_refuses_the_folder(farm, folder):
    for name, content in {
        "2.json.gz": gzip.compress(INPUT),
        "2.JSON.txt": INPUT,
        "2.jsonl": INPUT,
        "2.wtns.part": b"wt",
        "2": INPUT,
        "2.bin": farm.witnesses(1)[0].read_bytes(),
        "more.gz": gzip.compress(INPUT),
    }.items():
        (folder / name).write_bytes(content)
        fails(submit(farm, folder), 2, f"{folder / name} looks like an input")
        (folder / name).unlink()
    assert farm.ask("jobs")["jobs"] == []


def test_a_fifo_hangs_nothing(farm, folder):
    os.mkfifo(folder / "control")
    succeeds(submit(farm, folder))
    for name in ("2.json", "2.wtns"):
        os.mkfifo(folder / name)
        fails(submit(farm, folder), 2, f"{name} is a FIFO")
        (folder / name).unlink()


def test_what_is_left_out_under_an_inputs_name_is_named_and_other_files_are_not(farm, folder):
    (folder / "README.md").write_text("Tonight's inputs.\n")
    (folder / "._1.json").write_bytes(b"\0\5\26\7")
    assert succeeds(submit(farm, folder)).stderr == ""
    for name in ("1.json~", ".2.json"):
        shutil.copy(folder / "1.json", folder / name)
        result = succeeds(submit(farm, folder))
        assert f"leaving out {folder / name}" in result.stderr
        assert farm.ask("jobs", result.stdout.strip())["partitions"] == 1
        (folder / name).unlink()

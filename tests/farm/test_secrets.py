"""What a daemon's memory holds of an input once that has been proved."""

import re
from contextlib import suppress
from pathlib import Path

import pytest
from circuits import PRIME
from farm import until
from tools import SANITIZER, proofmill, save, succeeds

SECRET = 7391046528173940561827394056182739405618273940561827394056182739405618273


def family(pid):
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return [pid, *(int(child) for task in tasks for child in (task / "children").read_text().split())]


def copies_in(pid):
    """As text, as a number, and in Montgomery's form."""
    numbers = (value.to_bytes(32, "little")[8:24] for value in (SECRET, (SECRET << 256) % PRIME))
    forms = [str(SECRET)[20:50].encode(), *numbers]
    count = 0
    with Path(f"/proc/{pid}/mem").open("rb", buffering=0) as memory:
        for start, end in re.findall(r"^(\w+)-(\w+) rw", Path(f"/proc/{pid}/maps").read_text(), re.MULTILINE):
            with suppress(OSError):  # It has been unmapped since.
                memory.seek(int(start, 16))
                content = memory.read(int(end, 16) - int(start, 16))
                count += sum(content.count(form) for form in forms)
    return count


@pytest.mark.skipif(SANITIZER, reason="a sanitizer keeps freed memory, and maps terabytes")
def test_no_copy_of_an_input_outlasts_its_job(farm, tmp_path):
    worker = farm.worker("a")
    text, witness = save(tmp_path / "input.json", {"a": str(SECRET)}), tmp_path / "input.wtns"
    succeeds(proofmill("witness", farm.circuits / "chain/circuit.wasm", text, witness))
    refused = save(tmp_path / "refused.json", {"b": str(SECRET)})
    for flags in (), ("--shards", 2):
        farm.collect(farm.submit([refused], *flags))
        succeeds(farm.collect(farm.submit([text, witness] * 4, *flags))[0])
    processes = [*family(worker.pid), *family(farm.coordinator.pid)]
    with suppress(AssertionError):
        until(lambda: not any(map(copies_in, processes)), "the copies to go", 5)
    assert {pid: count for pid in processes if (count := copies_in(pid))} == {}

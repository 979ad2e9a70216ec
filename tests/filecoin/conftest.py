import importlib
import sys

import pytest
from curio import CurioFarm
from sectors import Requests, make_keys
from tools import ROOT, run, succeeds


@pytest.fixture(scope="session")
def requests(tmp_path_factory):
    return Requests(tmp_path_factory.mktemp("requests"))


@pytest.fixture(scope="session")
def wire(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wire")
    succeeds(run("protoc", f"-I{ROOT}/coordinator/cuzk", f"--python_out={folder}", "proving.proto"))
    sys.path.append(str(folder))
    return importlib.import_module("proving_pb2")


@pytest.fixture
def farm(tmp_path, wire):
    """Not started yet."""
    make_keys("winning-2k", "wpost-2k")
    made = CurioFarm(tmp_path, wire)
    yield made
    made.close()

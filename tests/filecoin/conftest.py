import importlib
import sys

import pytest
from curio import CurioFarm
from sectors import Requests, make_keys
from tools import BUILD


@pytest.fixture(scope="session")
def requests(tmp_path_factory):
    return Requests(tmp_path_factory.mktemp("requests"))


@pytest.fixture(scope="session")
def wire():
    sys.path.append(str(BUILD / "cuzk"))
    return importlib.import_module("proving_pb2")


@pytest.fixture
def farm(tmp_path, wire):
    """Not started yet."""
    make_keys("winning-2k", "wpost-2k")
    made = CurioFarm(tmp_path, wire)
    yield made
    made.close()

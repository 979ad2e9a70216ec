import pytest
from circuits import make_circuits
from farm import Farm
from relay import Relay


@pytest.fixture(scope="session")
def circuits():
    return make_circuits()


@pytest.fixture
def unstarted(tmp_path, circuits):
    made = Farm(tmp_path, circuits)
    yield made
    made.close()


@pytest.fixture
def farm(unstarted):
    """A coordinator that knows the circuit `chain`, with no worker yet."""
    return unstarted.start().add()


@pytest.fixture
def relay(unstarted):
    made = Relay(unstarted)
    yield made
    made.close()


@pytest.fixture
def switch(tmp_path):
    """A faulty worker's fault lasts for as long as this file does."""
    path = tmp_path / "switch"
    path.touch()
    return path

import pytest
from fixtures import CURVES, make_fixtures


@pytest.fixture(scope="session")
def made():
    return make_fixtures()


@pytest.fixture(params=CURVES)
def curve(request):
    return request.param


@pytest.fixture
def chain(made):
    """A BN254 circuit of 30 constraints, for tests in which the curve makes no difference."""
    return made / "bn128/domain_full"


@pytest.fixture
def out(tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    return folder

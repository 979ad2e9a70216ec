"""Every circuit's witness against the gadgets', which take minutes and 9 GiB for the largest."""

import pytest
from sectors import check_generated_sector


@pytest.mark.parametrize("size", ["2k", "8m", "512m", "32g", "64g"])
@pytest.mark.parametrize("kind", ["porep", "porep-empty", "snap", "wpost", "winning"])
def test_a_generated_sector_is_valid_and_has_the_gadgets_witness(tmp_path, kind, size):
    name, _, content = kind.partition("-")
    check_generated_sector(tmp_path, f"{name}-{size}", content or "data")

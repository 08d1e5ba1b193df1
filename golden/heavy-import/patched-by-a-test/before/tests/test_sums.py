from unittest.mock import patch


@patch("sums.pd")
def test_add(pandas):
    assert pandas

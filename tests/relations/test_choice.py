import pandas as pd
import pytest

from locative.relations.choice import choose, elbow

SIZES = {10: 9, 20: 4, 30: 3, 40: 2.8}


def test_the_elbow_by_hand():
    # The line from 9 to 2.8 passes 6.9 and 4.9, so the gaps are 2.9 and 1.9.
    assert elbow(pd.Series(SIZES)) == 20


@pytest.mark.parametrize(("people", "t"), [(2.2, 0.5), (3.5, 0), (1, 1)])
def test_t_gives_the_set_size_nearest_to_peoples(people, t):
    rows = [(k, t, size / (1 + 2 * t)) for k, size in SIZES.items() for t in (0, 0.5, 1)]
    grid = pd.DataFrame(rows, columns=["k", "t", "set_size"])
    assert choose(grid, people)[["k", "t"]].tolist() == [20, t]

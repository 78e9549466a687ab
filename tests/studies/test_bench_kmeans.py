import pandas as pd
import pytest

from studies.bench_kmeans import Case, with_ratios


def test_each_row_is_compared_with_scikit_learn_on_its_own_case():
    small, large = (Case("main", "GF", rows, 13, 10, 5)._asdict() for rows in (100, 200))
    table = pd.DataFrame(
        [
            small | {"engine": "Locative", "seconds": 1, "inertia": 101},
            large | {"engine": "Locative", "seconds": 2, "inertia": 196},
            large | {"engine": "scikit-learn", "seconds": 60, "inertia": 200},
            small | {"engine": "scikit-learn", "seconds": 10, "inertia": 100},
        ]
    )
    assert with_ratios(table)["speed_up"].tolist() == [10, 30, 1, 1]
    assert with_ratios(table)["extra_inertia"].tolist() == pytest.approx([1, -2, 0, 0])

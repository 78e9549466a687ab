import pandas as pd

from studies import speed


def test_a_commands_row_gives_its_worst_input():
    bench = pd.DataFrame(
        {"ratio": [1.4, 0.9], "cpu_ratio": [2, 3], "seconds": [3, 4], "peak_mb": [500, 400]}
    ).assign(work="predict", size=1000, input=["whole", "decimal"], floor="pandas")
    assert speed.commands(bench).loc["predict", "1,000"].tolist() == ["pandas", 1.4, 3, "4", 500]

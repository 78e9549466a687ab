from xml.etree import ElementTree

import pandas as pd
import pytest

from studies import notebook


@pytest.mark.parametrize("columns_name", [None, "reading"])
def test_each_heading_stands_over_its_own_column(monkeypatch, columns_name):
    shown = {}
    monkeypatch.setattr(notebook, "display", lambda bundle, **_: shown.update(bundle))
    frame = pd.DataFrame({"Features": ["GF"], "Restarts": [3], "Inertia": [99], "Accuracy": [0.5]})
    frame = frame.set_index(["Features", "Restarts"]).rename_axis(columns=columns_name)
    notebook.show_table(frame, "restarts", "Restarts.", "invented")
    rows = ElementTree.fromstring(shown["text/html"]).iter("tr")
    assert [[cell.text for cell in row] for row in rows] == [
        ["Features", "Restarts", "Inertia", "Accuracy"],
        ["GF", "3", "99", "0.500"],
    ]

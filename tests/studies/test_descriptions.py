import pandas as pd

from locative.relations.corpus import PAIR_COLUMNS
from studies.descriptions import (
    checked,
    first_three,
    stated,
)

CUP, TABLE = ["cup", 300, 230, 345, 290], ["dining table", 100, 250, 540, 460]
LAMP = ["lamp", 280, 10, 360, 90]


def table(column, *rows):
    cells = [["a", 640, 480, *subject, *landmark, word] for subject, word, landmark in rows]
    return pd.DataFrame(cells, columns=[*PAIR_COLUMNS, column])


def test_a_fact_is_stated_in_its_meaning_or_from_the_other_side():
    people = table("prepositions", (TABLE, ("beneath",), CUP), (LAMP, ("over",), TABLE))
    facts = table(
        "relation",
        (CUP, "on", TABLE),
        (CUP, "below", LAMP),
        (LAMP, "above", TABLE),
        (CUP, "under", TABLE),
    )
    assert stated(facts, people).tolist() == [True, False, True, False]
    found = first_three(facts.head(2), people)
    assert (found["Stated by people"].value, found["If silence is wrong"]) == (1 / 2, 1 / 3)


def test_a_fact_holds_for_two_real_objects_and_a_true_word():
    truth = pd.DataFrame([CUP, TABLE], columns=["name", "xmin", "ymin", "xmax", "ymax"])
    truth = truth.assign(image="a").astype(dict.fromkeys(truth.columns[1:], float))
    close, astray = ["cup", 305.0, 230, 345, 290], ["cup", 330.0, 230, 375, 290]
    facts = table(
        "relation",
        (close, "on", TABLE),
        (close, "far from", TABLE),
        (astray, "on", TABLE),
        (["bowl", *CUP[1:]], "on", TABLE),
        (close, "near", CUP),
    )
    result = checked(facts, truth)
    assert result["real"].tolist() == [True, True, False, False, False]
    assert result["holds"].tolist() == [True, False, False, False, False]
    assert result["subject_xmin"][0] == 300

"""The corpora of the table of claims, and the reruns that are stored in results/.

python -m studies.relations.reruns seeds
python -m studies.relations.reruns protocol
"""

import argparse
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd

from locative import compare, load_corpus
from locative.errors import DataUnavailable
from locative.io.files import atomic_path
from locative.report.formatting import flatten
from locative.verdicts import Verdict, records, steadied
from studies.leeds import leeds_study
from studies.relations import paper_tables
from studies.relations.claims import judge
from studies.relations.experiments import Study
from studies.relations.protocol import Protocol

RESULTS = Path(__file__).parents[2] / "results"
#: The book's own set of seeds, and three others.
FIRST_SEEDS = (0, 100, 200, 300)
KEPT = "name corpus reading value low high control_value control_low control_high verdict".split()


def public_studies(first_seed: int = 0) -> Iterator[Study]:
    """Those of the four corpora that can be had. All of VRD has fewer fits, to be quick."""
    for name, sizes in (("vrd-voc", {}), ("vrd", {"n_init": 1, "verdict_seeds": 3})):
        with suppress(DataUnavailable):
            yield Study(load_corpus(name), Protocol(first_seed=first_seed, **sizes))
    with suppress(DataUnavailable):
        yield leeds_study(first_seed)
    yield Study(load_corpus("simulated"), Protocol(first_seed=first_seed))


def confirmed(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """Call inconclusive any verdict that the stored sets of seeds do not all share."""
    return steadied(verdicts, pd.read_csv(RESULTS / "verdict-seeds.csv").to_dict("records"))


def the_papers_tables(study: Study) -> dict[str, pd.DataFrame]:
    """Tables 2 to 5 and the selected settings, made as the chapters make them."""
    corpus, models = study.corpus, study.paper_models()
    result = compare(corpus, models | study.forest_models(), seeds=study.protocol.seeds)
    return {
        "table-2": paper_tables.table_2(study.grid(*study.encodings)),
        "table-3": paper_tables.table_3(study.validate(models)),
        "table-4": paper_tables.table_4(result),
        "table-5": paper_tables.table_5(result),
        "selected": paper_tables.selected(study.selected()),
    }


def _store(table: pd.DataFrame, name: str, job: str) -> None:
    with atomic_path(RESULTS / f"{name}.csv") as scratch:
        command = f"python -m studies.relations.reruns {job}"
        table.assign(command=command).to_csv(scratch, index=False, float_format="%.6g")


def store_seeds() -> None:
    """Judge each corpus afresh under each set of seeds, tuning the rivals again."""
    tables = [
        pd.DataFrame(records(judge(study)))[KEPT].assign(first_seed=seed)
        for seed in FIRST_SEEDS
        for study in public_studies(seed)
    ]
    _store(pd.concat(tables), "verdict-seeds", "seeds")


def store_protocol() -> None:
    """Run the paper's full protocol on all of vrd-voc."""
    study = Study(load_corpus("vrd-voc"), Protocol.named("paper"))
    tables = {name: flatten(table) for name, table in the_papers_tables(study).items()}
    tables["verdicts"] = pd.DataFrame(records(judge(study)))[KEPT]
    for name, table in tables.items():
        corpus = paper_tables.beside_paper(study.corpus) if "Source" in table else "vrd-voc"
        _store(table.assign(corpus=corpus, first_seed=0), f"paper/{name}", "protocol")


if __name__ == "__main__":
    jobs = {"seeds": store_seeds, "protocol": store_protocol}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    jobs[parser.parse_args().job]()

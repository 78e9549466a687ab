"""The verdicts again, under other seeds or under the full protocol, stored in results/.

python -m studies.relations.reruns seeds
python -m studies.relations.reruns protocol
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from locative import load_corpus
from locative.io.files import atomic_path
from locative.verdicts import INCONCLUSIVE, Estimate, Verdict, records, steadied
from studies.relations.claims import judge
from studies.relations.experiments import Study
from studies.relations.protocol import Protocol
from studies.relations.summaries import reading_of

RESULTS = Path(__file__).parents[2] / "results"
SEEDS_FILE = RESULTS / "verdict-seeds.csv"
PROTOCOL_FILE = RESULTS / "paper" / "verdicts.csv"
#: The book's own set of seeds, and three others.
FIRST_SEEDS = (0, 100, 200, 300)
KEPT = ["name", "corpus", "value", "low", "high", "verdict"]


def _store(table: pd.DataFrame, path: Path, job: str) -> None:
    with atomic_path(path) as scratch:
        command = f"python -m studies.relations.reruns {job}"
        table.assign(command=command).to_csv(scratch, index=False, float_format="%.4f")


def store_seeds() -> None:
    """Judge VRD and the simulated scenes afresh under each set of seeds."""
    tables = [
        pd.DataFrame(records(judge(Study(corpus, Protocol(first_seed=seed)))))[KEPT].assign(
            first_seed=seed
        )
        for corpus in map(load_corpus, ("vrd", "simulated"))
        for seed in FIRST_SEEDS
    ]
    _store(pd.concat(tables), SEEDS_FILE, "seeds")


def store_protocol() -> None:
    """Judge VRD under the paper's full protocol."""
    verdicts = judge(Study(load_corpus("vrd"), Protocol.named("paper")))
    _store(pd.DataFrame(records(verdicts)).assign(first_seed=0), PROTOCOL_FILE, "protocol")


def confirmed(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """Call inconclusive any verdict that the stored sets of seeds do not all share."""
    return steadied(verdicts, pd.read_csv(SEEDS_FILE).to_dict("records"))


def differences(protocol: pd.DataFrame, seeds: pd.DataFrame) -> pd.DataFrame:
    """The tests whose verdicts on VRD differ between the standard build and the full protocol."""
    reruns = seeds[seeds["corpus"].str.startswith("VRD")].groupby("name")
    standard = reruns.first()
    standard.loc[reruns["verdict"].nunique() > 1, "verdict"] = INCONCLUSIVE
    full = protocol.set_index("name")
    names = full.index[full["verdict"] != standard["verdict"].reindex(full.index)]
    table = pd.DataFrame(
        {"Claim": [claim + reading_of(name) for name, claim in full["claim"][names].items()]}, names
    )
    for heading, rows in (("Standard", standard.loc[names]), ("Full protocol", full.loc[names])):
        table[heading] = [Estimate(r.value, r.low, r.high) for r in rows.itertuples()]
        table[f"{heading}: verdict"] = rows["verdict"]
    return table.set_index("Claim")


def as_shown(table: pd.DataFrame) -> pd.DataFrame:
    """One of the paper's tables from results/paper/, as its chapter showed it."""
    about = table.filter(["corpus", "first_seed", "command"])
    return table.drop(columns=about.columns).set_index(list(table.columns[:2]))


if __name__ == "__main__":
    jobs = {"seeds": store_seeds, "protocol": store_protocol}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    jobs[parser.parse_args().job]()

"""True coverage of stored thresholds over many small simulated studies, for every target, with an adapter."""

import argparse
import os
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from cp_tui.guarantees import GUARANTEES
from cp_tui.predictors.core.kinds import KINDS
from tests.conftest import Commands
from tests.support import true_coverage, world

MODELS = "oracle,blurred"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=40)
    parser.add_argument("--items", type=int, default=50)
    parser.add_argument("--fresh", type=int, default=2_000)
    arguments = parser.parse_args()
    cli, found = Commands(), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CP_TUI_HOME"] = folder
        KINDS["world"] = world.KIND
        world.install_model()
        world.install_model("blurred", blur=1)
        other = world.WorldStudy(cli, Path(folder) / "fresh.db")
        other.prepare(world.fresh_blanks(count=arguments.fresh), models=MODELS)
        fresh = true_coverage.fresh_items(other.path)
        for number in range(arguments.studies):
            study = world.WorldStudy(cli, Path(folder) / f"{number}.db")
            study.prepare(world.blanks(arguments.items, first=number * arguments.items), models=MODELS)
            study.judge(true_coverage.say_then_tick_all_that_suit, mode="blind")
            if cli.invoke("train", "adapter", "--study", study.path).exit_code:
                print(f"Study {number} has too few training items for an adapter.")
            for target in GUARANTEES:
                study.recalibrate(target)
            for key, coverage in true_coverage.of_each_model(study.path, fresh).items():
                found[key].append(coverage)
    print(f"90% sets from {arguments.items} judged items: mean true coverage, and its standard error over the studies.")
    for (target, model), shares in sorted(found.items()):
        error = np.std(shares, ddof=1) / np.sqrt(len(shares))
        print(f"{target:<11}{model:<8} {np.mean(shares):.1%} ({error:.1%}), in {len(shares)} studies")


if __name__ == "__main__":
    main()

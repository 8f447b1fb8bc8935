"""Format 5 did not record a round's models, or what a calibration rests on. The upgrade works them out."""

import shutil
from contextlib import closing

from cp_tui.study.copies.portable import TABLES
from cp_tui.study.storage import migrations
from cp_tui.study.storage.connection import connect
from tests.support.cards import shown_in_round
from tests.support.world import blanks, install_model


def in_format_5(path):
    """A copy that has only the columns of that format."""
    old = path.with_name("old.db")
    old.touch()
    with closing(connect(old)) as db:
        migrations.migrate(db, 5)
        db.execute("ATTACH ? AS new", [str(path)])
        for table in ("settings", *TABLES):
            columns = ", ".join(f'"{row[1]}"' for row in db.execute(f"PRAGMA main.table_info({table})"))
            if columns:
                db.execute(f"INSERT INTO main.{table} ({columns}) SELECT {columns} FROM new.{table}")
        db.commit()
    return old


def judged_by_two(world):
    return world().prepare(blanks(200)).judge(name="ada", count=80).judge(name="cy", count=80)


def test_a_calibration_that_rests_on_an_excluded_person_is_withdrawn(cli, world):
    study = judged_by_two(world)
    study.recalibrate()
    cli("annotators", "--exclude", "cy", "--study", study.path)
    study.recalibrate()
    old = in_format_5(study.path)
    assert shown_in_round(old, 1)[0] == 3
    assert "withdrawn" in cli.refuses("calibrations", "--use", 2, "--study", old)
    cli("retire", "--round", 1, "--study", old)
    assert shown_in_round(old, 1)[0] == 1


def test_so_is_one_that_was_made_before_an_earlier_exclusion_was_merged(cli, world, tmp_path):
    study = judged_by_two(world)
    shutil.copy(study.path, copy := tmp_path / "copy.db")
    cli("annotators", "--exclude", "cy", "--study", copy)
    study.recalibrate()
    cli("export", tmp_path / "copy.jsonl", "--study", copy)
    cli("import", tmp_path / "copy.jsonl", "--study", study.path)
    assert shown_in_round(in_format_5(study.path), 1)[0] == 1


def test_a_frozen_round_has_the_sets_that_it_was_prepared_with(world):
    install_model("rival", blur=1)
    study = world().prepare(blanks(20), "--freeze").prepare(blanks(20, first=500), models="rival")
    old = in_format_5(study.path)
    assert [shown_in_round(old, number) for number in (1, 2)] == [shown_in_round(study.path, n) for n in (1, 2)]

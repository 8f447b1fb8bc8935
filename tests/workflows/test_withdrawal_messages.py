"""The list of calibrations, and a merge, tell of a withdrawal."""

import shutil

from tests.support.world import blanks


def test_a_merge_and_the_list_say_why_a_calibration_is_withdrawn(cli, world, tmp_path):
    study = world().prepare(blanks(60)).judge(name="cy")
    study.recalibrate()
    shutil.copy(study.path, copy := tmp_path / "copy.db")
    cli("annotators", "--exclude", "cy", "--study", copy)
    cli("export", tmp_path / "copy.jsonl", "--study", copy)
    assert "Calibration 2 is withdrawn" in cli("import", tmp_path / "copy.jsonl", "--study", study.path).stderr
    first, second = study.json("calibrations")["calibrations"]
    assert first["withdrawn"] is None and "answers by cy" in second["withdrawn"]
    assert "withdrawn" in cli("calibrations", "--study", study.path).stdout

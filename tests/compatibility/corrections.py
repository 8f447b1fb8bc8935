"""Where today's results may differ from the release's: new rows, and figures that were wrong.

Each keeps its type and shape here. The tests in tests/workflows hold its right value.
"""

import copy
import json
import re

from cp_tui.text.contractions import CONTRACTIONS

RELEASED_TARGETS = {"original", "acceptable", "annotator"}
RELEASED_TRAITS = {"genre", "word class"}

# Claims about a lab's own items spoke of a corpus and of sentences, and a grouped one did not name its groups.
REWORDED = {
    "the known answer, as your file gives it": "the corpus's own answer",
    "those that the study has from your own files": "the study's own sentences",
    "items of your own files": "items of own sentences",
    "one document are alike.": "one document are alike, and few documents calibrate it.",
    " That holds separately for each kind of place in a sentence.": "",
}


def of_both_releases(old, new):
    """Both, without the groups that were added, and with the corrected claims made equal."""
    if isinstance(old, str) and isinstance(new, str) and old != new:
        for now, then in REWORDED.items():
            new = new.replace(now, then)
    elif isinstance(old, list) and isinstance(new, list):
        added = {"difficulty", "place"} - {entry.get("by") for entry in old if isinstance(entry, dict)}
        new = [entry for entry in new if not (isinstance(entry, dict) and entry.get("by") in added)]
        if len(old) == len(new) and old:
            old, new = map(list, zip(*map(of_both_releases, old, new), strict=True))
    elif isinstance(old, dict) and isinstance(new, dict):
        old, new = dict(old), dict(new)
        # An approximate claim was called a guarantee, and so was Brown's for options that a user chose.
        if old.get("guaranteed") and re.search("only approximate|that you chose", new.get("reason", "")):
            old["guaranteed"] = False
        # Resampling two to four sentences gave intervals that were too narrow. Theirs are always over half wide.
        then, now = old.get("coverage_interval"), new.get("coverage_interval")
        if "by" in old and then and now and now[1] - now[0] > 0.5 and now[0] <= then[0] <= then[1] <= now[1]:
            old["coverage_interval"] = now
        # Genre's sets rested on too few documents, and were too small. The labels and their order are unchanged.
        if "only approximate" in new.get("reason", "") and "sets" in old:
            old["sets"], new["sets"] = (
                {name: _probabilities(found, old["sets"][name]["size"]) for name, found in each["sets"].items()}
                for each in (old, new)
            )
        for name in old.keys() & new.keys():
            old[name], new[name] = of_both_releases(old[name], new[name])
    return old, new


def applied(old, new):
    """Both, with those parts checked and then made equal."""
    if isinstance(old, list) and isinstance(new, list):
        new = [entry for entry in new if not _is_new_row(entry)]
        if len(old) == len(new) and old:
            old, new = map(list, zip(*map(applied, old, new), strict=True))
    elif isinstance(old, dict) and isinstance(new, dict):
        old, new = dict(old), dict(new)
        _correct(old, new)
        for name in old.keys() & new.keys():
            old[name], new[name] = applied(old[name], new[name])
    return old, new


def of_a_labelling(old, new):
    """Both, without the columns that were added, and with only the figures of a certificate's claim."""
    old, new = copy.deepcopy([old, new])
    for each in (old, new):
        if certificate := each["status"]["labelling"]["certificate"]:
            certificate["text"] = re.search(r"With probability .*?%\)", certificate["text"])[0]
    for suffix, text in new["labelled"].items():
        if suffix == ".jsonl":
            rows = (dict(list(json.loads(line).items())[:-3]) for line in text.splitlines())
            new["labelled"][suffix] = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        elif suffix != ".conllu":
            new["labelled"][suffix] = re.sub(r'([,\t]"[^"]*"){3}\r\n', "\r\n", text)
    return old, new


def _is_new_row(entry):
    if not isinstance(entry, dict) or "target" not in entry:
        return False
    return entry["target"] not in RELEASED_TARGETS or entry.get("by", "genre") not in RELEASED_TRAITS


def _correct(old, new):
    # Intervals of sizes held the threshold fixed.
    if old.get("mean_size_interval"):
        old["mean_size_interval"] = _an_interval(new["mean_size_interval"])
    if isinstance(old.get("mean_size"), dict) and old["mean_size"]["interval"]:
        old["mean_size"] = old["mean_size"] | {"interval": _an_interval(new["mean_size"]["interval"])}
    # The claim left out the originals that nobody saw.
    for name in ("claim", "acceptable"):
        if old.get(name) == "an answer that the annotator accepts":
            old[name] += ", or the original unless they rejected it"
    # A sentence shorter than any that was calibrated was called guaranteed.
    if old.get("guaranteed") and "under 4 words" in new.get("reason", ""):
        old["guaranteed"] = False
    # Brown's sets were calibrated for a random word, whatever the blank's place.
    if "sets" in old and "place" in new:
        pairs = {name: _with_the_same_best_labels(found, new["sets"][name]) for name, found in old["sets"].items()}
        old["sets"], new["sets"] = ({name: pair[side] for name, pair in pairs.items()} for side in (0, 1))


def _an_interval(new):
    low, high = new
    assert isinstance(low, float) and low <= high
    return new


def _with_the_same_best_labels(old, new):
    assert (old["size"] is None) == (new["size"] is None) or "calibration items and has" in new["reason"]
    assert new["size"] in (None, len(new["labels"])) and bool(new["labels"]) != ("reason" in new)
    assert all(0 < member["p_value"] <= 1 for member in new["labels"])
    # No contraction had any probability. The other words keep their order and their proportions.
    words = [member for member in new["labels"] if member["label"] not in CONTRACTIONS]
    shared = min(len(old["labels"]), len(words))
    scale = old["labels"][0]["probability"] / words[0]["probability"] if shared else 1
    assert 0.998 < scale < 1.02
    return [
        {"best": [[member["label"], member["probability"] * factor] for member in members[:shared]]}
        for members, factor in ((old["labels"], 1.0), (words, scale))
    ]


def _probabilities(found, count):
    assert found["size"] == len(found["labels"]) and all(0 < member["p_value"] <= 1 for member in found["labels"])
    return [[member["label"], member["probability"]] for member in (found["likeliest"], *found["labels"][:count])]

"""A methods paragraph, written from what was really done."""

from importlib.metadata import version

from cp_tui.corpora import corpus_named
from cp_tui.sets.comparing.results import Comparison, ComparisonRow, CorpusComparison, StudyComparison
from cp_tui.sets.comparing.tables import kept_whole
from cp_tui.sets.evaluation.caveats import about_left_out
from cp_tui.study.rounds.calibrations import FROM_STUDY
from cp_tui.study.rounds.snapshot import LeftOut
from cp_tui.study.rounds.sources import Source
from cp_tui.text.display import counted, model_title


def paragraph(result: Comparison) -> str:
    aps = isinstance(result, CorpusComparison) and result.score == "aps"
    score = "randomised adaptive prediction sets (APS)" if aps else "the score -log p"
    models = ", ".join(f"{model_title(name)} ({fingerprint})" for name, fingerprint in result.models.items())
    sentences = [
        f"Sets for the task {result.task} were built by inductive conformal prediction with {score}, "
        f"using cp-tui {version('cp-tui')}.",
        f"The models, each with the hash of its weights, precision and text preparation, were {models}.",
    ]
    if isinstance(result, StudyComparison):
        sentences += _about_study(result)
    elif isinstance(result, CorpusComparison):
        sentences += _about_corpus(result)
    for target, promise in result.promises.items():
        rows = [row for row in result.rows if row.target == target]
        calibrated = dict.fromkeys(f"{row.calibration_items:,} items of {_source(row)}" for row in rows)
        sentences += [
            f"Sets for the target {target} were calibrated on {' or '.join(calibrated)}, "
            f"and tested on n = {rows[0].n:,} others.",
            f"Their claim is: {promise}",
        ]
    whole = kept_whole(result)
    if result.head_to_head:
        items = "calibration and test items" if isinstance(result, StudyComparison) else "test items"
        sentences.append(
            f"Models were compared on the {items} by the rank that they gave the answer, in an exact two-sided sign "
            f"test with one vote a {whole}, ties left out, and Bonferroni's correction for the pairs of models."
        )
    sentences += [
        "Top-k lists were calibrated by the same rule, on ranks.",
        "Intervals are at 95%. Those for sizes and their differences are percentiles of 1,000 Bayesian-bootstrap "
        f"resamples of both the calibration and the test {whole}s, paired across models.",
        f"Those for shares take the calibration as given: Clopper-Pearson with one value a {whole}, "
        f"and otherwise percentiles of 1,000 bootstrap resamples of {whole}s.",
    ]
    return " ".join(sentences)


def _source(row: ComparisonRow) -> str:
    if row.calibrated_on == FROM_STUDY:
        return f"the study's source {row.source}"
    return f"{corpus_named(row.calibrated_on).title}'s calibration split"


def _about_corpus(result: CorpusComparison) -> list[str]:
    split = f"The {corpus_named(result.data).title} corpus was split by {result.split}, in cp-tui's fixed hash order."
    return [split, *filter(None, [result.drawing])]


def _about_study(result: StudyComparison) -> list[str]:
    facts = result.conditions
    sources = " and ".join(f"{count:,} from {Source(name).described}" for name, count in facts.sources.items())
    sentences = [
        f"The items used here ({sources}) were ordered at random, and each was given to calibration or test "
        f"beforehand by a hash of its {kept_whole(result)} and the seed {result.seed}."
    ]
    sentences += filter(None, [result.drawing])
    if facts.judgments:
        modes = ", ".join(f"{count:,} by {mode}" for mode, count in facts.modes.items())
        sentences += [
            f"They had {counted(facts.judgments, 'judgment')} ({modes}) from "
            f"{counted(facts.annotators, 'annotator')}, counting an imported crowd as one.",
            f"Of these {facts.none_fits:,} said that no candidate fitted and {facts.skipped_or_flagged:,} were "
            "skipped or flagged; all were kept, except where a claim sets them aside.",
            "Each item had weight one, shared among its answers, and the threshold was the smallest score at which "
            "the weight reached (n + 1) times the confidence.",
            f"Set marks and probabilities were visible in {facts.marks_visible:,} judgments, the sets' members "
            f"were in view in {facts.viewed_sets:,}, and attention was shown in {facts.viewed_attention:,}.",
        ]
    sentences += about_left_out(LeftOut(*(getattr(facts, name) for name in LeftOut._fields)))
    if result.provisional:
        sentences.append("The round was unfinished, so these figures are provisional.")
    return sentences

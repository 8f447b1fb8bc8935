"""The kinds of model. A new one is a file with a predictor and a trainer, listed here."""

from typing import NamedTuple


class Kind(NamedTuple):
    predictor: str
    trainer: str  # empty where no recipe makes one
    # Raise this with any change to how text reaches the kind. Only models trained afterwards get the new number.
    text_preparation: int = 1
    aligns: bool = False  # If true, `save_alignment` adapts the model to an unlabelled text.
    calibrator: str = ""  # It takes the place of scoring the calibration split.


ALIGNED = "aligned-tagger"
IN_CONTEXT = "in-context"
OWN_LABELS, OWN_PAIRS, EXTRACTIVE = "own-labels", "own-pairs", "extractive"

KINDS = {
    "bilstm": Kind("cp_tui.predictors.recurrent.bilstm:BiLstmPredictor", "cp_tui.predictors.recurrent.training:train"),
    "transformer": Kind(
        "cp_tui.predictors.words.transformer:TransformerPredictor", "cp_tui.predictors.words.fitting.transformer:train"
    ),
    "span-boundary": Kind(
        "cp_tui.predictors.words.span_boundary:SpanPredictor", "cp_tui.predictors.words.fitting.span_boundary:train"
    ),
    "ensemble": Kind("cp_tui.predictors.ensemble:Ensemble", "cp_tui.predictors.ensemble_training:train"),
    "tagger": Kind("cp_tui.predictors.tags.tagger:Tagger", "cp_tui.predictors.tags.training:train", aligns=True),
    ALIGNED: Kind("cp_tui.predictors.tags.tagger:AlignedTagger", ""),
    IN_CONTEXT: Kind(
        "cp_tui.predictors.words.in_context:InContext", "cp_tui.predictors.words.fitting.in_context:train"
    ),
    "refitted-words": Kind("cp_tui.predictors.words.refitted_words:RefittedWords", ""),
    "rescaled-words": Kind("cp_tui.predictors.words.refitted_words:RescaledWords", ""),
    "pooled": Kind(
        "cp_tui.predictors.texts.pooled:Pooled",
        "cp_tui.predictors.texts.pooled_training:train",
        calibrator="cp_tui.predictors.texts.pooled_training:calibrate",
    ),
    "successors": Kind(
        "cp_tui.predictors.texts.successors:Successors", "cp_tui.predictors.texts.successors_training:train"
    ),
    OWN_LABELS: Kind("cp_tui.predictors.texts.label_similarity:OwnLabelsPredictor", "", text_preparation=2),
    OWN_PAIRS: Kind("cp_tui.predictors.texts.cross_encoder:CrossEncoder", ""),
    EXTRACTIVE: Kind("cp_tui.predictors.texts.extractive:Extractive", ""),
}

"""The settings of the learner and the planner, apart from each kind's own.

docs/reference/results.md says on which data they were chosen.
"""

from typing import NamedTuple

from cp_tui.study.labelling.corpus import Labelling


class Prior(NamedTuple):
    mean: float
    scale: float


class LearnerSettings(NamedTuple):
    """Every weight has a normal prior, so a scale says how far that input is expected to move a label's log odds."""

    vector_scale: float
    iterations: int
    bias_scale: float = 0.5
    key_scales: tuple[float, ...] = ()  # for the word, its ending and the model's guess
    model_trust: Prior = Prior(1, 0.3)  # the weight of the model's own log-probabilities
    file_trust: Prior = Prior(5, 1.5)  # the weight of the label in the file, in an audit
    least_log_p: float = float("-inf")  # The model is never believed to be surer than this that a label is wrong.
    growth: float = 0.1  # of the labelled units, with each batch
    # Learning ends when the errors that the learner expects fall to this share of those that the bound allows.
    freezing_share: float = 0.7
    forgiven: int = 0  # So many unexpected errors in a test are put down to chance.
    term_scale: float = 0  # for the TF-IDF of a row's words
    hint_trust: Prior = Prior(0.7, 1)  # the weight of the file's confidence, or of words shared with a label
    independent: bool = False  # A row may have any number of labels, so each has log odds of its own.
    bias_mean: float = 0


FOR_WORDS = LearnerSettings(
    6, 35, 1, (1.5, 0.5, 1), Prior(0.6, 0.3), least_log_p=-12, growth=0.2, freezing_share=0.25, forgiven=1
)
FOR_ROWS = LearnerSettings(12, 60, bias_scale=3, model_trust=Prior(1, 2))
MOST_TERM_WEIGHTS = 300_000  # Only the commonest terms get weights, where there are many labels.
FOR_A_KEPT_MODEL = LearnerSettings(6, 100)  # as `fill` and `--models OLD.db` use one
FOR_A_BLEND = LearnerSettings(0, 30, 0, model_trust=Prior(0.5, 0.25), hint_trust=Prior(0.5, 0.25))
FOLDS, MOST_UNITS_IN_A_FOLD = 5, 40_000

# The encoder is fine-tuned when this many rows have a label, and whenever their number has doubled since.
FIRST_TUNING, HELD_OUT_SHARE, LEAST_HELD_OUT = 200, 1 / 6, 20
ANSWERS_FOR_A_LABEL = 10  # A turn with fewer answers than this for each label is left out, since none has saved work.
LEAST_GAIN = 1  # It is used if it raises the log-likelihood of the held-out answers by this much.

SMALLEST_BATCH = 50
OPENING_BATCH = 40  # random rows at a time, while the model reads a table
RECENT_BATCHES = 2  # whose errors correct the learner's own estimate of its risk
ERRORS_ASSUMED = 5  # added to both the found and the expected errors, which steadies that correction
POOR_YIELD = 0.1  # Learning also ends once fewer of the most doubtful units than this are wrong.
# Some errors hide among the units that the learner is sure of. Their share is taken to be so much of the bound, plus
# so much of the share that a test found unexpectedly: as a rule, at least and at most.
HIDDEN_ERRORS = ((0.25, 1), (0, 0), (0.75, 2.5))

# Before its labels are frozen, the learner is tested on a batch of random units. It fails if their errors exceed
# those that it expected by so many standard deviations. After the last test it is frozen with its doubts raised.
TEST_BATCH, TEST_DEVIATIONS, MOST_TESTS = 35, 2, 3

# After a label is added, an earlier answer is asked about again if the label has this chance of being its unit's.
LOOK_AGAIN_ABOVE = 0.15
FIRST_LOOK = 10  # So many are, however unlikely, since the learner has yet to see the label.

# With two opinions
A_PERSONS_ODDS = 0.1  # A person's label multiplies the odds that it is wrong by this.
USUAL_SPLITS = 0.05  # A third opinion is needed this often on a unit that is in no doubt, and more often on others.
LEAST_SAMPLE = 100  # for measuring agreement, where the bound itself needs no sample

# For the estimate of the work on screen
JUDGMENTS_PER_ERROR = (1.1, 3)  # before any answer, and after some
LAST_STAGES_WORK = 20  # divided by the error rate, the usual work after learning
LEARNING_RANGE = (0.4, 2.5)  # times the estimate
TWO_OPINIONS_WORK = (1.75, 1.4, 2.15)  # times all the work with one opinion: as a rule, at least and at most

ROW_DIMENSIONS, WHITENING = 256, 0.25
NEIGHBOURS, NEIGHBOURS_SHARE, SMOOTHING_PASSES = 5, 0.5, 3


def for_the_learner(labelling: Labelling) -> LearnerSettings:
    return labelling.goal.learner_settings(labelling)

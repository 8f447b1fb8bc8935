"""The spans of a passage that may answer a question, from a pretrained extractive model."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from scipy.special import logsumexp

from cp_tui.predictors.core.base import Distribution, OutputLabels, Predictor
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.encoders.headed import shared_headed
from cp_tui.predictors.encoders.pretrained import EXTRACTS
from cp_tui.tasks.answer_spans import NO_ANSWER
from cp_tui.text.extracts import normalised, words_in
from cp_tui.text.query import Query

_WINDOW, _OVERLAP, _LONGEST_ANSWER = 384, 128, 50  # word pieces
_LONGEST_QUESTION = 120
_EDGES_TRIED, _MOST_SPANS = 30, 200
# A model trained on SQuAD 2.0 is often sure that there is no answer when there is one, and only a lab's own answers can
# tell how common that is. So "no answer" starts with at most these log odds against all spans together.
_MOST_LOG_ODDS_OF_NONE = 0.5


class ExtractiveConfig(msgspec.Struct, frozen=True):
    base: str
    base_digest: str


class ScoredSpan(NamedTuple):
    start: int
    end: int  # It is 0 for "no answer".
    log_p: float


class Extractive(Predictor):
    def __init__(self, model: Model, device: torch.device) -> None:
        config = model.read_config(ExtractiveConfig)
        self._model = shared_headed(model.catalog, config.base, EXTRACTS, config.base_digest)

    def predict(self, head: str, queries: Sequence[Query]) -> list[np.ndarray]:
        return [-each.scores[None] for each in self.own_distributions(queries)]

    def own_distributions(self, queries: Sequence[Query]) -> list[Distribution]:
        found = []
        for query, spans in zip(queries, self.spans(queries), strict=True):
            labels = OutputLabels(normalised(query.pair[start:end]) or NO_ANSWER for start, end, _ in spans)
            found.append(Distribution(labels, np.array([-each.log_p for each in spans], dtype=np.float32)))
        return found

    def _shortened(self, questions: list[str]) -> list[str]:
        """A question must leave room in each window for the passage."""
        edges = self._model.encoded(questions, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
        return [
            it[: own[_LONGEST_QUESTION][0]] if len(own) > _LONGEST_QUESTION else it
            for it, own in zip(questions, edges, strict=True)
        ]

    def spans(self, queries: Sequence[Query]) -> list[list[ScoredSpan]]:
        """For each question, its distinct answers from the likeliest down. A long passage is read in windows."""
        windows = self._model.encoded(
            self._shortened([query.text.strip() for query in queries]),
            [query.pair for query in queries],
            truncation="only_second",
            max_length=min(_WINDOW, self._model.longest),
            stride=_OVERLAP,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        outputs = self._model.run(
            windows, lambda out, row, size: (out.start_logits[row, :size], out.end_logits[row, :size])
        )
        logits: list[dict[tuple[int, int], float]] = [{} for _ in queries]
        for number, (owner, (starts, ends)) in enumerate(
            zip(windows["overflow_to_sample_mapping"], outputs, strict=True)
        ):
            found, edges = logits[owner], windows["offset_mapping"][number]
            found[0, 0] = min(found.get((0, 0), np.inf), starts[0] + ends[0])  # No answer means none in any window.
            inside = np.flatnonzero(np.array(windows.sequence_ids(number)) == 1)
            firsts, lasts = (inside[np.argsort(-each[inside])[:_EDGES_TRIED]].tolist() for each in (starts, ends))
            for first, last in ((a, b) for a in firsts for b in lasts if a <= b < a + _LONGEST_ANSWER):
                span = (edges[first][0], edges[last][1])
                found[span] = max(found.get(span, -np.inf), starts[first] + ends[last])
        return [_distinct(query.pair, found) for query, found in zip(queries, logits, strict=True)]


def _distinct(passage: str, logits: dict[tuple[int, int], float]) -> list[ScoredSpan]:
    """Spans of whole words only. Those that are the same answer pool their probability, under the likeliest of them."""
    starts, ends = map(set, zip(*words_in(passage), (0, 0), strict=True))
    alike = defaultdict(list)
    for (start, end), logit in sorted(logits.items(), key=lambda each: -each[1]):
        start += len(passage[start:end]) - len(passage[start:end].lstrip())
        if start in starts and end in ends and (start < end or not end):
            alike[normalised(passage[start:end])].append(ScoredSpan(start, end, float(logit)))
    pooled = [each[0]._replace(log_p=float(np.logaddexp.reduce([it.log_p for it in each]))) for each in alike.values()]
    spans = [each.log_p for each in pooled if each.end]
    if spans:
        most = logsumexp(spans) + _MOST_LOG_ODDS_OF_NONE
        pooled = [each if each.end else each._replace(log_p=min(each.log_p, most)) for each in pooled]
    total = logsumexp([each.log_p for each in pooled])
    return sorted((it._replace(log_p=it.log_p - total) for it in pooled), key=lambda it: -it.log_p)[:_MOST_SPANS]

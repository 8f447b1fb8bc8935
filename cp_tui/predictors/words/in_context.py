"""Any model as `fill` and studies use it: with contractions among its words, and with its document's words favoured."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from cp_tui.predictors.core.base import OutputLabels, Predictor
from cp_tui.predictors.core.devices import by_query, load_weights
from cp_tui.predictors.core.model import Model
from cp_tui.predictors.words.context_head import ContextHead, DocumentWords, neighbour_features
from cp_tui.predictors.words.transformer import Blank, blanks_of
from cp_tui.text.contractions import CONTRACTIONS
from cp_tui.text.query import Query

_BLANKS_AT_ONCE = 32  # With this few, the tables over every word fit in the processor's cache.


class MemberOutput:
    """Turns a member's predictions into the context head's inputs. Its tensors are on the CPU whatever the device."""

    def __init__(self, member: Model) -> None:
        self._member = member
        self.base = member.predictor
        self.words = OutputLabels([*self.base.words, *CONTRACTIONS])
        related = ([stem, contraction.partition("'")[0], "not", "never"] for contraction, stem in CONTRACTIONS.items())
        positions = [[self.base.words.position(word) for word in row] for row in related]
        self._related = torch.tensor([[position or 0 for position in row] for row in positions])
        self._is_known = torch.tensor([[position is not None for position in row] for row in positions])

    def predicted(self, head: str, queries: Sequence[Query]) -> Tensor:
        return torch.from_numpy(np.concatenate(self.base.predict_in_parts(head, queries)))

    def hints(self, log_p: Tensor) -> Tensor:
        """Returns as [blank, contraction, hint] the log-probabilities of four related words and of the best word."""
        related = log_p[:, self._related].masked_fill(~self._is_known, -torch.inf).clamp(min=-15)
        return torch.cat([related, log_p.amax(dim=1)[:, None, None].expand(-1, len(CONTRACTIONS), 1)], dim=2) / 5

    @cached_property
    def document_words(self) -> DocumentWords:
        assert self._member.lexicon
        return DocumentWords(self.words, self._member.lexicon)

    @cached_property
    def tags_of_words(self) -> Tensor:
        assert self._member.lexicon
        return torch.from_numpy(self._member.lexicon.tag_probabilities(self.words))

    def with_contractions(self, head: ContextHead, log_p: Tensor, blanks: Sequence[Blank]) -> Tensor:
        """Adds columns for the contractions to `log_p`, and scales the member's words alike to make room."""
        shares = head.contraction_shares(neighbour_features(blanks), self.hints(log_p))
        return torch.cat([log_p + shares[:, :1], shares[:, 1:]], dim=1)

    def favoured(self, head: ContextHead, log_p: Tensor, blanks: Sequence[Blank]) -> Tensor:
        if not any(query.context for query, _ in blanks):
            return log_p
        boosted = log_p.clone()
        for row, (query, _) in zip(boosted, blanks, strict=True):
            if query.context:
                words, features = self.document_words.features(query.context, row)
                row.index_add_(0, words, head.boost(features)[:, 0])
        return boosted.log_softmax(dim=1)

    def tag_views(self, tag_log_p: Tensor, plain: Tensor, favoured: Tensor) -> Tensor:
        """Returns three estimates as [blank, tag, view]: the member's with contractions, `plain`'s and `favoured`'s."""
        contractions, table = plain[:, -len(CONTRACTIONS) :].exp(), self.tags_of_words
        rest = (1 - contractions.sum(dim=1, keepdim=True)).clamp(min=1e-7)
        own = torch.logaddexp(tag_log_p + rest.log(), (contractions @ table[-len(CONTRACTIONS) :]).log())
        return torch.stack([own, *((words.exp() @ table + 1e-7).log() for words in (plain, favoured))], dim=2)


class InContext(Predictor):
    def __init__(self, model: Model, device: torch.device) -> None:
        self._output = MemberOutput(model.members[0])
        self.words = self._output.words
        self._head = load_weights(ContextHead(), model.folder)

    @property
    def queries_at_once(self) -> int:
        return self._output.base.queries_at_once

    def attention(self, head: str, queries: Sequence[Query]) -> list[np.ndarray] | None:
        return self._output.base.attention(head, queries)

    @torch.inference_mode()
    def predict(self, head: str, queries: Sequence[Query]) -> list[np.ndarray]:
        output, blanks, parts = self._output, blanks_of(queries), []
        words, tags = output.predicted("word", queries), None if head == "word" else output.predicted(head, queries)
        for start in range(0, len(blanks), _BLANKS_AT_ONCE):
            rows = slice(start, start + _BLANKS_AT_ONCE)
            plain = output.with_contractions(self._head, words[rows], blanks[rows])
            found = output.favoured(self._head, plain, blanks[rows])
            if tags is not None:
                views = output.tag_views(tags[rows], plain, found)
                in_context = torch.tensor([bool(query.context) for query, _ in blanks[rows]])
                found = torch.where(in_context[:, None], self._head.tags(views), views[:, :, 0])
            parts.append(found)
        return by_query(parts, queries)

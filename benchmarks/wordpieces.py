"""The published infilling protocol (Dey et al., arXiv 2111.02592): BERT as pretrained, one wordpiece masked.

Fragments and punctuation are targets here, so these figures say nothing about whole words.
"""

from fractions import Fraction

import numpy as np
import torch

from cp_tui.conformal.calibration import Calibration
from cp_tui.corpora import BROWN
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.encoders.encoder import Encoder, stacked
from cp_tui.predictors.encoders.fetching import BERT
from cp_tui.predictors.encoders.pieces import Pieces
from cp_tui.seeding import uniform

CALIBRATION, TEST, RESAMPLES = 1_291, 1_000, 1_000
PUBLISHED = {75: 3.65, 80: 6.96, 90: 43.6, 95: 176.8}


@torch.inference_mode()
def score(encoder, sentences):
    """Every piece's score at each mask, and the true piece's."""
    inputs, answers = [], []
    for sentence in sentences:
        ids = encoder.tokenizer.encode(" ".join(sentence.tokens))
        place = 1 + int(uniform("wordpiece", sentence.number) * (len(ids) - 2))
        answers.append(ids[place])
        ids[place] = encoder.tokenizer.mask_token_id
        inputs.append(Pieces(ids, [], [[place]]))
    vectors = stacked(encoder.encode(inputs, [encoder.depth]), encoder.device)
    table = -encoder.piece_logits(vectors[:, 0]).log_softmax(dim=1).cpu().numpy()
    return table, table[np.arange(len(table)), answers]


def main():
    encoder, parts = Encoder(BERT, Catalog.from_environment().device), BROWN.splits()
    _, calibration = score(encoder, parts.calibration[:CALIBRATION])
    table, true = score(encoder, parts.test[:TEST])
    table.sort(axis=1)
    accuracy = np.mean(true == table[:, 0])
    print(f"accuracy {accuracy:.1%} +- {1.96 * (accuracy * (1 - accuracy) / TEST) ** 0.5:.1%}, published 54.2%")
    generator = np.random.default_rng(0)
    for percent, published in PUBLISHED.items():
        # The threshold is the larger source of error, so both samples are redrawn.
        samples = [calibration, *generator.choice(calibration, (RESAMPLES, CALIBRATION))]
        thresholds = [Calibration(sample).threshold(Fraction(percent, 100)) for sample in samples]
        sizes = np.array([np.searchsorted(row, np.float32(thresholds), side="right") for row in table]).T
        low, high = np.quantile([generator.choice(row, TEST).mean() for row in sizes[1:]], [0.025, 0.975])
        print(
            f"{percent}%: coverage {np.mean(true <= thresholds[0]):.1%}, "
            f"mean size {sizes[0].mean():.2f} ({low:.2f} to {high:.2f}), published {published}"
        )


if __name__ == "__main__":
    main()

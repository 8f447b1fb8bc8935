"""BERT's predictions beside transformers' fill-mask pipeline, on the same sentences in one run."""

import argparse
import os
import tempfile
import time
from itertools import islice

import torch
from transformers import pipeline

from cp_tui.corpora import BROWN
from cp_tui.corpora.drawing import Drawing
from cp_tui.predictors.context_heads import in_context
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.inference import distributions
from cp_tui.predictors.encoders import fetching, pretrained
from cp_tui.predictors.encoders.encoder import Encoder, stacked
from cp_tui.tasks import POS, WORD
from cp_tui.text.query import BLANK


def timed(work, device):
    """Seconds and result, with an empty cache."""
    with tempfile.TemporaryDirectory() as os.environ["CP_TUI_HOME"]:
        started = time.perf_counter()
        result = work()
        if device.type == "cuda":
            torch.cuda.synchronize()
        return time.perf_counter() - started, result


def as_one_text(query):
    """The pipeline would predict every mask in a passage, so those are unknown words of the same length."""
    before, after = (query.context.before, query.context.after) if query.context else ("", "")
    return " ".join(
        [before.replace(BLANK, "[UNK]"), query.text.replace(BLANK, "[MASK]"), after.replace(BLANK, "[UNK]")]
    )


@torch.inference_mode()
def compare(source, queries, device, model=None):
    """Prints every rate. Returns the speed of whole words, or without a `model` of pieces, against the pipeline's."""
    texts = [as_one_text(query) for query in queries]
    encoder = Encoder(source, device)
    peer = pipeline(
        "fill-mask",
        model=pretrained.load_network(source, pretrained.MASKED),
        tokenizer=encoder.tokenizer,
        device=device,
    )

    def piece_probabilities():
        vectors = stacked(encoder.encode(encoder.pieces(queries), encoder.top_layers), device)
        return encoder.piece_logits(vectors[:, -1]).softmax(dim=1)

    contenders = {"wordpiece probabilities": piece_probabilities}
    if model:
        contenders["whole words"] = lambda: sum(1 for _ in distributions(model, WORD, queries))
        contenders["whole words and tags"] = lambda: sum(
            1 for t in (WORD, POS) for _ in distributions(model, t, queries)
        )
    for size in (1, 2, 4, 8, 16, 32) if device.type == "cpu" else (16, 64, 256):
        contenders[f"pipeline, batch {size}"] = lambda size=size: peer(texts, batch_size=size)

    seconds, results = {}, {}
    for _ in range(2):  # The first turn also warms up, and the better of the two counts.
        for name, work in contenders.items():
            taken, results[name] = timed(work, device)
            seconds[name] = min(taken, seconds.get(name, taken))
    best = min((name for name in seconds if name.startswith("pipeline")), key=seconds.get)
    for name, taken in seconds.items():
        print(f"{name}: {len(queries) / taken:.1f} sentences/s, {seconds[best] / taken:.2f}x {best}")
    ours = results["wordpiece probabilities"].cpu()
    error = max(
        abs(ours[n, entry["token"]] - entry["score"])
        for n, top in enumerate(results[best])
        for entry in top
        if "[UNK]" not in texts[n]
    )
    print(f"largest difference in probability: {error:.1e}")
    return seconds[best] / seconds["whole words" if model else "wordpiece probabilities"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=96)
    count, catalog = parser.parse_args().items, Catalog.from_environment()
    development = BROWN.splits().development
    drawn = {
        way: list(islice(Drawing(way).examples(WORD, BROWN, development), count)) for way in ("sentence", "document")
    }
    for extent, chosen in drawn.items():
        print(f"With its {extent}:")
        compare(fetching.BERT, [each.query for each in chosen], catalog.device, in_context(catalog.find("bert")))


if __name__ == "__main__":
    main()

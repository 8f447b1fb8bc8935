"""Training and prediction on a GPU: on a simulated one everywhere, and on a real one where there is one.

Nothing here needs the network, Brown or BERT.
"""

import math
import shutil
from contextlib import nullcontext
from functools import partial

import numpy as np
import pytest
import torch
import transformers

from cp_tui import CpTuiError
from cp_tui.corpora import BROWN, examples
from cp_tui.labelling.learning.lessons import SeveralLessons
from cp_tui.labelling.models.encoder_tuning import tune
from cp_tui.labelling.models.portable_tagger import PortableTagger
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.devices import choose_device, unusable_gpu
from cp_tui.predictors.core.inference import distributions
from cp_tui.predictors.encoders import pretrained
from cp_tui.predictors.encoders.encoder import Encoder
from cp_tui.predictors.encoders.headed import Headed
from cp_tui.predictors.encoders.sentence_encoder import Int8SentenceEncoder, SentenceEncoder
from cp_tui.predictors.encoders.vectors import unit_length
from cp_tui.predictors.words.fitting.fine_tuning import batches, fine_tune
from cp_tui.tasks import TASKS, WORD
from cp_tui.text.query import Query
from tests.support import offline, treebank
from tests.support.simulated_gpu import SimulatedGpu

needs_cuda = [pytest.mark.cuda, pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")]
pytestmark = pytest.mark.slow
TEXTS = [f"{one} {other}" for one in ("the man", "it was of the", "a") for other in ("he", "in a", "of", "is it")]
EVERY_TASK = "calibration = { word = 8, pos = 8, pos-visible = 8, span = 8 }"
TRANSFORMER = """kind = "transformer"
    {tasks}
    [settings]
    base = "{base}"
    dictionary = "{base}"
    development_sentences = 20
    masked_tag_sentences = {sentences}
    visible_tag_sentences = {sentences}
    masked_tag_epochs = 1
    visible_tag_epochs = 1
    visible_layers = [1, 2]
"""
GENRE = 'kind = "pooled"\nsplit = "document"\ncalibration.genre = 8\n'
NEXT = """kind = "successors"
    calibration.next-sentence = 4
    [settings]
    training_sentences = 8
    development_sentences = 2
"""
RECIPES = {
    "small": TRANSFORMER,
    "tuned": TRANSFORMER + "fine_tune = {{ epochs = 1, sentences = 24, batch_sentences = 8 }}",
    "lstm": 'kind = "bilstm"\n{tasks}\nsettings = {{ dictionary = "{base}", epochs = 1, sentences = 150 }}',
    "boundary": 'kind = "span-boundary"\ncalibration = {{ span = 8 }}\n'
    'settings = {{ base = "small", sentences = 30, epochs = 1, development_sentences = 10 }}',
    "pair": 'kind = "ensemble"\n{tasks}\nsettings = {{ members = ["small", "lstm"], development_sentences = 10 }}',
    "dense": GENRE + 'settings = {{ base = "{base}", epochs = 1, most_sentences = 30 }}',
    "lstm-dense": GENRE + 'settings = {{ member = "lstm", epochs = 1, most_sentences = 30 }}',
    "follows": NEXT + 'layers = [1]\nbase = "{base}"',
    "raises": NEXT + 'causal = true\nbase = "{base}-causal"',
}


@pytest.fixture
def train(cli, write, tmp_path, monkeypatch):
    made = offline.sentences(1_000)
    monkeypatch.setattr(type(BROWN), "sentences", lambda _: made)
    monkeypatch.setattr(type(BROWN), "held_out", (50, 50, 50))
    base = offline.random_bert(tmp_path / "base", 1_000, **offline.SMALL)
    offline.random_gpt(f"{base}-causal", base)

    def run(name, sentences=30):
        recipe = RECIPES[name].format(tasks=EVERY_TASK, base=base, sentences=sentences)
        return cli("train", write("r.toml", f'name = "{name}"\nseveral_blanks = 4\n{recipe}'), "--device", "cuda")

    run.base = base
    return run


@pytest.fixture(params=["simulated", pytest.param("real", marks=needs_cuda)])
def gpu(request, monkeypatch):
    return SimulatedGpu(monkeypatch) if request.param == "simulated" else nullcontext()


def scores(device, name, task, monkeypatch, folder):
    model = Catalog(device).find(name)
    queries = [example.query for example in examples.first(5, task, BROWN.splits().test)]
    with monkeypatch.context() as patch:
        patch.setattr("cp_tui.predictors.core.cache.paths", type("Uncached", (), {"home": lambda: folder / device}))
        model.predictor.attention(task.head, queries)
        return np.concatenate([np.sort(blank.scores)[:500] for (blank,) in distributions(model, task, queries)])


def test_every_kind_trains_on_the_gpu_and_gives_the_cpus_scores(train, gpu, monkeypatch, tmp_path):
    for name in RECIPES:
        with gpu:
            assert "on cuda" in train(name).stderr
        for task in map(TASKS.get, Catalog("cpu").find(name).config.tasks):
            with gpu:
                found = scores("cuda", name, task, monkeypatch, tmp_path)
            assert np.allclose(found, scores("cpu", name, task, monkeypatch, tmp_path), atol=2e-3), (name, task.name)


def test_the_shipped_bilstm_and_an_adapter_run_on_the_gpu(cli, train, gpu, write, monkeypatch, tmp_path):
    rows = (f"{each.query.text},{each.answers[0]}\n" for each in examples.first(130, WORD, BROWN.splits().training))
    monkeypatch.setenv("CP_TUI_DEVICE", "cuda")
    with gpu:
        found = scores("cuda", "bilstm", WORD, monkeypatch, tmp_path)
        train("small")
        cli("import", write("a.csv", "text,answer\n" + "".join(rows)), "--models", "small", "--training-share", 0.7)
        assert "refitted-small" in cli("train", "adapter").stderr
    assert np.allclose(found, scores("cpu", "bilstm", WORD, monkeypatch, tmp_path), atol=2e-3)


def test_a_tagger_trains_aligns_and_labels_on_the_gpu(cli, train, gpu, write, monkeypatch, tmp_path):
    recipe = f'name = "t"\nkind = "tagger"\ncorpus = "treebank"\ncalibration.upos = 5\nsettings.base = "{train.base}"'
    file = write("t.conllu", treebank.text(60))
    with gpu:
        assert (
            "on cuda"
            in cli(
                "train", write("t.toml", f"{recipe}\nsettings.layers = [1, 2]"), "--from", file, "--device", "cuda"
            ).stderr
        )
    for device in ("cuda", "cpu"):
        monkeypatch.setenv("CP_TUI_DEVICE", device)
        shutil.rmtree(tmp_path / "home" / "cache")
        with gpu if device == "cuda" else nullcontext():
            cli("label", file, "--models", "t", "--study", tmp_path / f"{device}.db")
        cli("export", "--labelled", tmp_path / f"{device}.conllu", "--study", tmp_path / f"{device}.db")
    assert np.mean(np.equal(*(treebank.column(tmp_path / f"{device}.conllu") for device in ("cuda", "cpu")))) > 0.98


def test_own_labels_are_read_on_the_gpu(cli, train, gpu, write, monkeypatch, tmp_path):
    file, labels = write("t.csv", "text,text_pair\nthe man,a house\nit was,of the\n"), write("l.txt", "he\nshe")
    monkeypatch.setenv("CP_TUI_DEVICE", "cuda")
    with gpu:
        assert "Added 2" in cli("prepare", "--from", file, "--labels", labels, "--models", train.base).stdout


def test_an_encoder_is_fine_tuned_on_the_gpu(train, gpu):
    texts, wanted = ["the man", "a house", "it was", "of the"] * 8, np.eye(4, dtype=bool)[[0, 1, 2, 3] * 8]
    is_simulated = isinstance(gpu, SimulatedGpu)
    with gpu:
        encoder = SentenceEncoder(str(train.base), Catalog("cuda").device)
        before = encoder.run(texts)
        if is_simulated:
            gpu.most_rows = 20
        weights, bias, *tuned = tune(
            encoder, texts, SeveralLessons(np.arange(32), wanted, wanted & False), False, 0, lambda: None
        )
        encoder.set_weights(tuned)
        after = encoder.run(texts)
    assert not is_simulated or encoder.training_batcher.most <= 20
    assert not np.allclose(before, after, atol=1e-3)
    assert ((unit_length(after) @ weights + bias).argmax(axis=1) == wanted.argmax(axis=1)).all()


def test_int8_gives_the_cpus_vectors_on_the_gpu(train, gpu):
    with gpu:
        found = Int8SentenceEncoder(train.base, Catalog("cuda").device).run(TEXTS)
    expected = Int8SentenceEncoder(train.base, torch.device("cpu")).run(TEXTS)
    assert (unit_length(found) * unit_length(expected)).sum(axis=1).min() > 0.9999


def test_the_simulated_gpu_catches_a_mix_up(monkeypatch):
    with SimulatedGpu(monkeypatch):
        there, here = torch.ones(3, device="cuda"), torch.ones(3)
        for mistake in (
            lambda: there + here,
            there.numpy,
            lambda: here[there.long()],
            lambda: torch.cat([here, there]),
        ):
            with pytest.raises((RuntimeError, TypeError), match="device"):
                mistake()
        assert (there[here.long()] * here.sum()).cpu().numpy().tolist() == [3, 3, 3]


def test_training_takes_no_more_of_the_gpu_for_more_sentences(train, monkeypatch):
    held = []
    for sentences in (50, 400):
        with SimulatedGpu(monkeypatch) as simulated:
            monkeypatch.setattr(
                "cp_tui.predictors.words.fitting.transformer.fit", lambda *_, **__: held.append(simulated.bytes_in_use)
            )
            train("small", sentences)
    assert held[0] > 0 and held[:2] == held[2:], "as each of the two tag heads starts to train"
    ordered = sorted(BROWN.sentences(), key=lambda sentence: len(sentence.tokens))
    assert max(len(batch) * len(batch[-1].tokens) for batch in batches(ordered, 32)) <= 1_200


def test_a_gpu_gets_more_than_128_sentences_at_once(train, monkeypatch):
    sizes = []
    with SimulatedGpu(monkeypatch):
        train("small")
        model = Catalog("cuda").find("small")
        embeddings = model.predictor.encoder.network.base_model.embeddings
        embeddings.register_forward_hook(lambda _module, _inputs, output: sizes.append(len(output)))
        words = [word for word in model.predictor.encoder.tokenizer.get_vocab() if word.isalpha()]
        of_one_length = [Query.from_text(f"The {word} ___.") for word in words[:400]]
        list(distributions(model, WORD, of_one_length))
    assert max(sizes) > 300


def test_tf32_is_off(monkeypatch):
    torch.backends.cuda.matmul.allow_tf32 = True
    with SimulatedGpu(monkeypatch):
        assert Catalog("auto").device.type == "cuda"
    assert not torch.backends.cuda.matmul.allow_tf32 and not torch.backends.cudnn.allow_tf32


@pytest.mark.parametrize(
    ("fault", "free", "said"),
    [
        (RuntimeError("CUDA error: no kernel image is available for execution on the device"), 2**33, "CUDA 12.6"),
        (torch.OutOfMemoryError("CUDA out of memory."), 2**33, "too little free memory"),
        (RuntimeError("CUDA error: CUDA-capable device(s) is/are busy or unavailable"), 2**33, "busy"),
        (None, 2**28, "0.2 GB free"),
    ],
)
def test_a_gpu_that_cannot_be_used_is_passed_over_with_a_message(cli, monkeypatch, fault, free, said):
    fill = ["fill", "A cup of ___.", "--models", "bilstm", "--confidence", 20]
    with SimulatedGpu(monkeypatch, free) as simulated:
        simulated.fault = fault
        monkeypatch.setenv("CP_TUI_DEVICE", "auto")
        result = cli(*fill)
        assert "coffee" in result.stdout and "Using the CPU" in result.stderr and said in result.stderr
        assert said in cli.invoke("doctor").stdout
        if fault:
            monkeypatch.setenv("CP_TUI_DEVICE", "cuda")
            assert said in cli.refuses(*fill)


def test_a_card_that_is_newer_than_the_build_is_not_sent_to_an_older_one(cli, monkeypatch):
    monkeypatch.setenv("CP_TUI_DEVICE", "auto")
    with SimulatedGpu(monkeypatch, capability=(12, 0)) as simulated:
        simulated.fault = RuntimeError("CUDA error: no kernel image is available for execution on the device")
        fault = unusable_gpu()
    assert "too old for the GPU" in fault.cause and "12.6" not in fault.remedy


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        ("cuDNN version incompatibility: PyTorch was compiled  against (9, 20, 0) but found", "LD_LIBRARY_PATH"),
        ("cuDNN version 92000 is not compatible with devices with SM < 7.5. Please install", "CUDA_VISIBLE_DEVICES"),
    ],
)
def test_the_cpu_takes_over_for_good_from_a_cudnn_that_does_not_fit(cli, monkeypatch, fault, remedy):
    monkeypatch.setenv("CP_TUI_DEVICE", "auto")
    with SimulatedGpu(monkeypatch) as simulated:
        simulated.cudnn_fault = RuntimeError(fault)
        assert [Catalog("auto").device.type for _ in range(2)] == ["cpu", "cpu"]
        with pytest.raises(CpTuiError, match=remedy):
            choose_device("cuda")
        said = " ".join(cli.invoke("doctor").stdout.split())
    assert "Models run on the CPU" in said and remedy in said


def test_trying_the_gpu_draws_none_of_a_seeded_runs_numbers(monkeypatch):
    before = torch.get_rng_state()
    with SimulatedGpu(monkeypatch):
        assert not unusable_gpu()
    assert torch.equal(torch.get_rng_state(), before)


def _words(base, device):
    encoder = Encoder(base, device)
    inputs = dict(enumerate(encoder.pieces.whole(TEXTS)))
    return lambda: [arrays[0] for _, arrays in sorted(it for each in encoder.run(inputs, [2]) for it in each.items())]


def _under_a_head(head, base, device):
    torch.manual_seed(0)
    getattr(transformers, head.loader).from_pretrained(base).save_pretrained(folder := f"{base}-headed")
    pretrained.load_tokenizer(base).save_pretrained(folder)
    model = Headed(folder, head, device)
    return lambda: model.run(model.encoded(TEXTS), lambda output, row, _: [output.hidden_states[-1][row, 0]])


def _exported_tagger(base, device):
    tagger = PortableTagger(base, ["PER"], device)
    return lambda: tagger.read(TEXTS, [[] for _ in TEXTS]) or np.concatenate(tagger._vectors)


READERS = {
    "words": _words,
    "tables": lambda base, device: partial(SentenceEncoder(base, device).run, TEXTS),
    "tables in int8": lambda base, device: partial(Int8SentenceEncoder(base, device).run, TEXTS),
    "pairs": partial(_under_a_head, pretrained.PAIRS),
    "entities": partial(_under_a_head, pretrained.ENTITY_TAGS),
    "answers": partial(_under_a_head, pretrained.EXTRACTS),
    "an exported tagger": _exported_tagger,
}


@pytest.mark.parametrize("path", READERS)
def test_every_reading_halves_its_batches_when_memory_runs_out(monkeypatch, tmp_path, path):
    base = offline.random_bert(tmp_path / "base", 1_000, **offline.SMALL)
    expected = READERS[path](base, torch.device("cpu"))()
    monkeypatch.setenv("CP_TUI_HOME", str(tmp_path / "with an empty cache"))
    with SimulatedGpu(monkeypatch) as simulated:
        read = READERS[path](base, torch.device("cuda"))
        simulated.most_rows = 40
        found = read()
    assert simulated.times_out_of_memory and np.allclose(found, expected, atol=2e-3)


def test_tables_of_words_are_halved_too(monkeypatch):
    queries = [Query.from_text(f"{text} ___.") for text in TEXTS[:8]]

    def predicted(device):
        return [blank.scores for (blank,) in distributions(Catalog(device).find("bilstm"), WORD, queries)]

    with SimulatedGpu(monkeypatch) as simulated:
        simulated.most_rows = 100
        found = predicted("cuda")
    assert simulated.times_out_of_memory and np.allclose(found, predicted("cpu"), atol=2e-3)


def test_a_masked_model_is_fine_tuned_in_parts_when_memory_runs_out(train, monkeypatch):
    def fine_tune_with_little_memory(*arguments):
        simulated.most_rows = 150
        fine_tune(*arguments)
        simulated.most_rows = math.inf

    monkeypatch.setattr("cp_tui.predictors.words.fitting.transformer.fine_tune", fine_tune_with_little_memory)
    with SimulatedGpu(monkeypatch) as simulated:
        train("tuned")
    assert simulated.times_out_of_memory and Catalog("cpu").find("tuned").config.fine_tuned


def test_a_gpu_that_fills_up_later_gives_no_traceback(cli, monkeypatch):
    monkeypatch.setenv("CP_TUI_DEVICE", "auto")
    with SimulatedGpu(monkeypatch) as simulated:

        def fill_it_up(network, _folder):
            simulated.fault = torch.OutOfMemoryError("CUDA out of memory.")
            return network

        monkeypatch.setattr("cp_tui.predictors.recurrent.bilstm.load_weights", fill_it_up)
        assert "CP_TUI_DEVICE=cpu" in cli.refuses("fill", "A cup of ___.", "--models", "bilstm")


@needs_cuda[0]
@needs_cuda[1]
def test_cuda_recovers_from_a_real_out_of_memory(train):
    encoder = Encoder(offline.random_bert(f"{train.base}-wide", 1_000, num_hidden_layers=2), torch.device("cuda"))
    queries = [Query.from_text("it was of the " * 10 + "___.")] * 800  # Being of one length, they fill whole batches.
    inputs, before = dict(enumerate(encoder.pieces(queries))), encoder.batcher.most
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction((torch.cuda.memory_reserved() + 2**27) / torch.cuda.mem_get_info()[1])
    try:
        assert sum(map(len, encoder.run(inputs, [2]))) == 800
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert encoder.batcher.most < before

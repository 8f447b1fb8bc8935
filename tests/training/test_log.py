"""What a training run prints as it goes."""

from cp_tui.notices import Reading
from cp_tui.render.stderr import StandardError


def test_a_quick_fit_prints_its_first_and_last_loss_and_every_accuracy(capsys):
    listener = StandardError()
    for step in range(1, 61):
        listener.measured(Reading("bert", step, 60, {"loss": 1 / step} | ({"accuracy": 0.5} if step == 30 else {})))
    assert [line.split()[2] for line in capsys.readouterr().err.splitlines()] == ["1", "30", "60"]

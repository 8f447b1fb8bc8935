"""Where tensors live, and how weights are stored."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from cp_tui.errors import CpTuiError

_WEIGHTS = "weights.safetensors"


def choose_device(wanted: str) -> torch.device:
    if wanted not in ("auto", "cpu", "cuda"):
        raise CpTuiError(f"CP_TUI_DEVICE is '{wanted}'.", "Set it to auto, cpu or cuda.")
    if wanted == "cuda" and not torch.cuda.is_available():
        raise CpTuiError("PyTorch sees no CUDA device.", "Check `nvidia-smi`, or choose the device cpu.")
    if wanted == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    # cuDNN would otherwise run LSTMs and convolutions in TF32, and the float32 calibrations would not apply.
    torch.backends.cudnn.allow_tf32 = False
    return torch.device("cuda")


def describe_gpu(device: torch.device) -> str | None:
    if device.type != "cuda":
        return None
    return f"{torch.cuda.get_device_name()}, {torch.cuda.mem_get_info()[0] / 2**30:.1f} GB free"


def save_weights(module: torch.nn.Module, folder: Path) -> None:
    """Matrices are stored in half precision. They are computed with, and calibrated, in float32."""
    tensors = {name: t.half() if t.ndim > 1 else t for name, t in module.state_dict().items()}
    save_file({name: t.cpu().contiguous() for name, t in tensors.items()}, folder / _WEIGHTS)


def load_weights(module: torch.nn.Module, folder: Path) -> None:
    module.load_state_dict(load_file(folder / _WEIGHTS))
    module.eval()

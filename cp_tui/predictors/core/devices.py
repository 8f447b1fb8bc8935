"""Where tensors live, and how weights are stored."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from cp_tui.errors import CpTuiError, gpu_faults_explained
from cp_tui.notices import say
from cp_tui.text.query import Query

Network = TypeVar("Network", bound=torch.nn.Module)
_WEIGHTS = "weights.safetensors"
_LEAST_FREE_BYTES = 2 * 2**30  # This holds a BERT-sized model and its tables of words.
_BUILDS = "docs/reference/models.md lists the builds."
# PyTorch checks cuDNN once in a process, and after a failed check goes on to use it. So the failure is kept here.
_cudnn_faults: list[CpTuiError] = []


def choose_device(wanted: str) -> torch.device:
    if wanted not in ("auto", "cpu", "cuda"):
        raise CpTuiError(f"CP_TUI_DEVICE is '{wanted}'.", "Set it to auto, cpu or cuda.")
    if wanted == "cuda" and not torch.cuda.is_available():
        raise CpTuiError("PyTorch sees no CUDA device.", "Check `nvidia-smi`, or choose the device cpu.")
    if wanted == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    fault = unusable_gpu(_LEAST_FREE_BYTES if wanted == "auto" else 0)
    if fault:
        if wanted == "cuda":
            raise fault
        say(f"Using the CPU. {fault}")
        return torch.device("cpu")
    # In TF32 the float32 calibrations would not apply. cuDNN has it on by default, and some hosts turn it on for all.
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    return torch.device("cuda")


def unusable_gpu(least_free: int = _LEAST_FREE_BYTES) -> CpTuiError | None:
    """Returns why a visible GPU cannot be used, if so. PyTorch also sees a card that it has no kernels for."""
    if not torch.cuda.is_available():
        return None
    if _cudnn_faults:
        return _cudnn_faults[0]
    try:
        with gpu_faults_explained():
            _try_the_gpu()
            free = torch.cuda.mem_get_info()[0]
    except CpTuiError as error:
        if "kernel image" in error.cause or "ARCH_MISMATCH" in error.cause:
            return _wrong_build()
        if "cuDNN version" in error.cause:
            _cudnn_faults.append(_wrong_cudnn(error.cause))
            return _cudnn_faults[0]
        return error
    if free < least_free:
        return CpTuiError(f"The GPU has only {free / 2**30:.1f} GB free.", "See who else uses it with `nvidia-smi`.")
    return None


def _try_the_gpu() -> None:
    """Uses PyTorch's own kernels and cuBLAS, as a transformer does, and then cuDNN, as the BiLSTM does."""
    ones = torch.ones(8, 8, device="cuda")
    (ones @ ones).softmax(dim=1).sum().item()
    with torch.random.fork_rng(devices=[]):  # Making a layer draws random numbers, which a seeded run must not miss.
        lstm = torch.nn.LSTM(8, 8)
    states, _ = lstm.to("cuda")(ones)
    states.sum().item()


def _wrong_build() -> CpTuiError:
    major, _ = torch.cuda.get_device_capability()
    built_for = [int(number) // 10 for number in re.findall(r"\d+", " ".join(torch.cuda.get_arch_list()))]
    if all(each < major for each in built_for):
        return CpTuiError("This build of PyTorch is too old for the GPU.", f"Install one for a later CUDA; {_BUILDS}")
    return CpTuiError("This build of PyTorch is too new for the GPU.", f"Install its CUDA 12.6 build; {_BUILDS}")


def _wrong_cudnn(cause: str) -> CpTuiError:
    if "devices with SM" in cause:
        return CpTuiError(
            "One of this host's GPUs is too old for PyTorch's cuDNN, which then works on none of them.",
            f"Name a newer GPU in CUDA_VISIBLE_DEVICES, or install PyTorch's CUDA 12.6 build; {_BUILDS}",
        )
    return CpTuiError(
        "The cuDNN that was loaded does not fit this build of PyTorch.",
        "PyTorch brings its own, so take any folder with another out of LD_LIBRARY_PATH.",
    )


def describe_gpu(device: torch.device) -> str | None:
    if device.type != "cuda":
        return None
    return f"{torch.cuda.get_device_name()}, {torch.cuda.mem_get_info()[0] / 2**30:.1f} GB free"


def save_weights(module: torch.nn.Module, folder: Path) -> None:
    """Matrices are stored in half precision. They are computed with, and calibrated, in float32."""
    tensors = {name: t.half() if t.ndim > 1 else t for name, t in module.state_dict().items()}
    save_file({name: t.cpu().contiguous() for name, t in tensors.items()}, folder / _WEIGHTS)


def load_weights(module: Network, folder: Path) -> Network:
    module.load_state_dict(load_file(folder / _WEIGHTS))
    return module.eval()


def by_query(tables: Iterable[torch.Tensor], queries: Sequence[Query]) -> list[np.ndarray]:
    """Joins tables that have a row for each asked token, and returns each query's rows on the CPU."""
    parts = torch.cat([table.cpu() for table in tables]).split([len(query.asked) for query in queries])
    return [part.numpy() for part in parts]

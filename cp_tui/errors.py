"""The one error that users are meant to see."""

import re
from collections.abc import Iterator
from contextlib import contextmanager


class CpTuiError(Exception):
    """A problem that the user can mend. The message is the cause, followed by the remedy."""

    def __init__(self, cause: object = "", remedy: object = "") -> None:
        self.cause, self.remedy = str(cause), str(remedy)
        super().__init__(f"{cause} {remedy}" if remedy else cause)


def is_out_of_memory(error: RuntimeError) -> bool:
    """Whether a GPU's memory has run out. The driver, cuBLAS and cuDNN each say so in their own way."""
    first_line = str(error).partition("\n")[0]
    says_so = re.search("CUDA.*out of memory|_ALLOC_FAILED|_DEVICE_ALLOCATION_FAILED", first_line)
    return type(error).__name__ == "OutOfMemoryError" or bool(says_so)


@contextmanager
def gpu_faults_explained() -> Iterator[None]:
    """A GPU that others share can fail any call. PyTorch raises all such faults as RuntimeError."""
    try:
        yield
    except RuntimeError as error:
        first_line = str(error).partition("\n")[0]
        remedy = "See who else uses it with `nvidia-smi`, or set CP_TUI_DEVICE=cpu."
        if is_out_of_memory(error):
            raise CpTuiError("The GPU has too little free memory.", remedy) from error
        if re.search("CUDA|cuDNN|CUBLAS|NVIDIA", first_line):
            raise CpTuiError(f"The GPU failed: {first_line.rstrip('.')}.", remedy) from error
        raise

"""The one error that users are meant to see."""

import re
from collections.abc import Iterator
from contextlib import contextmanager


class CpTuiError(Exception):
    """A problem that the user can mend. The message is the cause, followed by the remedy."""

    def __init__(self, cause: object = "", remedy: object = "") -> None:
        self.cause, self.remedy = str(cause), str(remedy)
        super().__init__(f"{cause} {remedy}" if remedy else cause)


@contextmanager
def gpu_faults_explained() -> Iterator[None]:
    """A GPU that others share can fail any call. PyTorch raises all such faults as RuntimeError."""
    try:
        yield
    except RuntimeError as error:
        first_line = str(error).partition("\n")[0]
        remedy = "See who else uses it with `nvidia-smi`, or set CP_TUI_DEVICE=cpu."
        if type(error).__name__ == "OutOfMemoryError" or re.search("CUDA.*out of memory|_ALLOC_FAILED", first_line):
            raise CpTuiError("The GPU has too little free memory.", remedy) from error
        if re.search("CUDA|cuDNN|CUBLAS|NVIDIA", first_line):
            raise CpTuiError(f"The GPU failed: {first_line.rstrip('.')}.", remedy) from error
        raise

"""A GPU that is not there: it computes on the CPU, and remembers which tensors would be on the device."""

import math

import torch
from torch.multiprocessing.reductions import StorageWeakRef
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

CUDA, CPU = torch.device("cuda", 0), torch.device("cpu")
_MAY_MIX = {"copy_", "__set__", "_has_compatible_shallow_copy_type"}
_INDEXING = {"__getitem__", "__setitem__"}


def _is_cuda(value):
    return isinstance(value, str | torch.device) and str(value).startswith("cuda")


class SimulatedGpu(TorchFunctionMode):
    def __init__(self, patch, free_bytes=8 * 2**30, capability=(7, 0)):
        super().__init__()
        self.fault = None  # raised by every operation on the device
        self.cudnn_fault = None  # raised by the first check of cuDNN and by no later one, as in PyTorch
        self.most_rows = math.inf  # A linear layer runs out of memory on more vectors than this.
        self.times_out_of_memory = 0
        self._storages = {}
        patch.setattr("cp_tui.predictors.core.devices._cudnn_faults", [])
        patch.setattr(torch.cuda, "is_available", lambda: True)
        patch.setattr(torch.backends.cudnn, "is_acceptable", self._check_cudnn)
        patch.setattr(torch.cuda, "get_device_capability", lambda *_: capability)
        patch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_80", "sm_86", "sm_90"])
        patch.setattr(torch.cuda, "mem_get_info", lambda *_: (free_bytes, 16 * 2**30))
        patch.setattr(torch.cuda, "get_device_name", lambda *_: "A simulated GPU")
        patch.setattr(torch.cuda, "is_current_stream_capturing", lambda: False)

    def _check_cudnn(self, _tensor):
        fault, self.cudnn_fault = self.cudnn_fault, None
        if fault:
            raise fault
        return False  # A CUDA build would go on to call the real cuDNN.

    @property
    def bytes_in_use(self):
        return sum(size for storage, size in self._storages.values() if not storage.expired())

    def _holds(self, tensor):
        entry = None if tensor.is_sparse else self._storages.get(tensor.untyped_storage()._cdata)
        return bool(entry) and not entry[0].expired()

    def _place(self, result):
        if self.fault:
            raise self.fault
        for tensor in tree_leaves(result):
            if isinstance(tensor, torch.Tensor) and not self._holds(tensor):
                storage = tensor.untyped_storage()
                self._storages[storage._cdata] = StorageWeakRef(storage), storage.nbytes()
        return result

    def _move(self, tensor, name, args, kwargs):
        copy = kwargs.pop("copy", False)
        device, dtype, *_ = torch._C._nn._parse_to(*args, **kwargs) if name == "to" else (torch.device(name), None)
        if name == "to" and args and isinstance(args[0], torch.Tensor):
            device = CUDA if self._holds(args[0]) else CPU
        there = self._holds(tensor) if device is None else _is_cuda(device)
        moved = tensor.to(dtype or tensor.dtype, copy=copy or there != self._holds(tensor))
        return self._place(moved) if there else moved

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), function.__name__
        if name in ("to", "cpu", "cuda"):
            return self._move(args[0], name, args[1:], kwargs)
        if name in ("device", "_parse_to"):
            return function(*args, **kwargs)
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        there = [self._holds(tensor) for tensor in tensors]
        if name == "__get__" and there[0] and function.__self__.__name__ in ("device", "is_cuda", "is_cpu"):
            return {"device": CUDA, "is_cuda": True, "is_cpu": False}[function.__self__.__name__]
        if any(there) and name in ("numpy", "__array__"):
            raise TypeError("can't convert cuda:0 device type tensor to numpy")
        self._require_one_device(name, tensors, there, args)
        if name == "linear" and there[0] and args[0].shape[:-1].numel() > self.most_rows:
            self.times_out_of_memory += 1
            raise torch.OutOfMemoryError("CUDA out of memory.")
        wanted = kwargs.get("device")
        if _is_cuda(wanted):
            kwargs["device"] = CPU
        result = function(*args, **kwargs)
        on_device = _is_cuda(wanted) if wanted is not None else (there[0] if name in _MAY_MIX else any(there))
        return self._place(result) if on_device else result

    def _require_one_device(self, name, tensors, there, args):
        if not any(there) or name in _MAY_MIX:
            return
        behind = [tensor for tensor, held in zip(tensors, there, strict=True) if not held and tensor.ndim]
        if name in _INDEXING and there[0]:  # Indices may stay on the CPU.
            behind = [tensor for tensor in behind if name == "__setitem__" and tensor is args[2]]
        if behind:
            raise RuntimeError(f"{name} expected all tensors to be on the same device")

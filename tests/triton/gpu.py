"""What Triton's programs usually get from PyTorch: a device, a stream and arrays."""

import ctypes
import sys
import types

import numpy as np

hip = ctypes.CDLL("libamdhip64.so")
# Only kfdrt's library has this call, so the tests cannot pass on another by mistake.
hip.kfdrt_hip_last_error.restype = ctypes.c_char_p

HOST_TO_DEVICE = 1
DEVICE_TO_HOST = 2


def call(name: str, *arguments: object) -> None:
    """Make a HIP call, and raise RuntimeError with the cause if it fails."""
    if status := getattr(hip, name)(*arguments):
        raise RuntimeError(f"{name} gave {status}: {hip.kfdrt_hip_last_error().decode()}")


class Array:
    """A copy of a NumPy array in device memory. Triton takes its elements for `dtype`."""

    def __init__(self, values: np.ndarray, dtype: object = None) -> None:
        self.host = np.ascontiguousarray(values)
        self.dtype = dtype or self.host.dtype.name
        self.pointer = ctypes.c_void_p()
        self.size = ctypes.c_size_t(self.host.nbytes)
        call("hipMalloc", ctypes.byref(self.pointer), self.size)
        call("hipMemcpy", self.pointer, self.host.ctypes, self.size, HOST_TO_DEVICE)

    def data_ptr(self) -> int:
        return self.pointer.value

    def ptr_range(self) -> int:
        """The size, by which Triton chooses between buffer and global instructions."""
        return self.size.value

    def read(self) -> np.ndarray:
        """Wait for the kernels, and return what the array holds."""
        values = np.empty_like(self.host)
        call("hipStreamSynchronize", stream)
        call("hipMemcpy", values.ctypes, self.pointer, self.size, DEVICE_TO_HOST)
        return values


def stand_in_for_torch() -> types.ModuleType:
    """The few names by which Triton finds its backend, device and stream."""
    torch = types.ModuleType("torch")
    torch.version = types.SimpleNamespace(hip="7")
    torch.Tensor = type("Tensor", (), {})
    torch.cuda = types.SimpleNamespace(
        is_available=lambda: True,
        current_device=lambda: 0,
        set_device=lambda device: call("hipSetDevice", device),
        get_device_capability=lambda device: (9, 4),
        current_stream=lambda device: types.SimpleNamespace(cuda_stream=stream.value),
    )
    return torch


stream = ctypes.c_void_p()
call("hipStreamCreate", ctypes.byref(stream))
# conda-forge has no PyTorch for ROCm.
sys.modules["torch"] = stand_in_for_torch()

"""The named arrays in a .safetensors file, an .npz file or a state dict."""

from __future__ import annotations

import io
import tokenize
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from uatproof import limits
from uatproof.errors import InputError, quoted
from uatproof.formats.objects import comes_from
from uatproof.formats.trained.extras import require
from uatproof.formats.trained.tensors import check_size, from_bfloat16
from uatproof.formats.trained.torch_memory import stored_numbers

_SAFETENSORS_TYPES = {
    f"{kind}{size}": f"<{kind.lower()}{size // 8}"
    for kind in "FIU"
    for size in (8, 16, 32, 64)
    if (kind, size) != ("F", 8)
}
_WIDEST_NUMBER = 16


def read_safetensors(content: bytes, source: str) -> dict[str, Any]:
    safetensors = require("safetensors", source)
    try:
        stored = safetensors.deserialize(content)
    except safetensors.SafetensorError as error:
        raise InputError(f"it is not a safetensors file ({error}). Save the weights again.", source) from None
    arrays = {}
    for name, tensor in stored:
        kind, data, place = tensor["dtype"], bytes(tensor["data"]), f"{source}, {quoted(name)}"
        if kind != "BF16" and kind not in _SAFETENSORS_TYPES:
            raise InputError(f"its element type is {kind}. Save the weights as float32.", place)
        check_size(tensor["shape"], place)
        numbers = from_bfloat16(data) if kind == "BF16" else np.frombuffer(data, _SAFETENSORS_TYPES[kind])
        arrays[name] = numbers.reshape(tensor["shape"])
    return arrays


def _member(content: bytes, place: str) -> Any:
    """An array from the bytes of an .npy file, whose header is checked before anything is allocated."""
    file, npy = io.BytesIO(content), np.lib.format
    shape, _, dtype = (
        npy.read_array_header_1_0(file) if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0(file)
    )
    if dtype.kind not in "fiub":
        fault = "it is a pickle, and loading one can run any code." if dtype.hasobject else f"its type is {dtype}."
        raise InputError(f"{fault} Save each array of numbers by itself: numpy.savez(path, W1=W1, b1=b1, ...)", place)
    check_size(shape, place)
    return npy.read_array(io.BytesIO(content), allow_pickle=False)


def read_npz(content: bytes, source: str) -> dict[str, Any]:
    arrays, room = {}, _WIDEST_NUMBER * limits.WEIGHTS
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for entry in archive.infolist():
                name, room = entry.filename.removesuffix(".npy"), room - entry.file_size
                if room < 0:
                    raise InputError(f"it holds more than {limits.WEIGHTS:,} numbers. Prove a smaller model.", source)
                if name in arrays:
                    raise InputError(f"it holds {quoted(name)} twice. Save the weights again.", source)
                with archive.open(entry) as file:
                    arrays[name] = _member(file.read(entry.file_size), f"{source}, {quoted(name)}")
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, tokenize.TokenError, ValueError, EOFError, OSError, RuntimeError) as error:
        raise InputError(f"it is not an .npz file ({error}). Save the weights with numpy.savez.", source) from None
    return arrays


def read_state_dict(state: Mapping[Any, Any], source: str) -> dict[str, Any]:
    arrays = {}
    for name, array in state.items():
        place = f"{source}, {quoted(name)}"
        if not hasattr(array, "shape"):
            raise InputError("it is not an array. Give only the weights, as module.state_dict() returns them.", place)
        arrays[str(name)] = stored_numbers(array, place) if comes_from(array, "torch") else np.asarray(array)
    return arrays

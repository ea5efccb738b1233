"""Reads an answer, whatever its notation."""

from __future__ import annotations

import re
from dataclasses import dataclass

from uatproof.errors import InputError
from uatproof.formats.documents import read_json, read_yaml
from uatproof.formats.layer_file import activation_text, read_layers
from uatproof.formats.net_file import read_net
from uatproof.formats.written.conventions import Conventions
from uatproof.model.network import Network


class NoAnswer(InputError):
    """The file holds nothing that looks like an answer."""


@dataclass(frozen=True)
class Reading:
    network: Network
    notes: tuple[str, ...] = ()
    """How the answer was understood, where it could have been otherwise."""


def read_answer(name: str, content: bytes, conventions: Conventions) -> Reading:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("it is not text, so a person must read it.", name) from None
    if name.endswith((".yaml", ".yml", ".json")):
        return Reading(read_layers((read_json if name.endswith(".json") else read_yaml)(text, name), name))
    if "=" not in text:
        raise NoAnswer("it holds no answer.", name)
    if conventions.activations:
        text = re.sub(r"\b[fg]\(", activation_text(conventions.activations[0]) + "(", text)
    if conventions.inputs:
        text += f"\ninputs: {', '.join(conventions.inputs)}"
    return Reading(read_net(text, name))

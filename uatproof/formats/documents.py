"""YAML and JSON as plain lists, dicts and text.

Every scalar stays text, because YAML 1.1 reads 010 as 8 and ``on`` as True, and both formats round long decimals.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from uatproof import limits
from uatproof.errors import InputError, Place, quoted

_TOO_DEEP = f"lists are nested more than {limits.BRACKETS} deep. A matrix needs two levels."


def _mapping(pairs: Iterable[tuple[Any, Any]], source: str) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        if not isinstance(key, str):
            raise InputError("a key is a list or a mapping. Use a word.", source)
        if key.lower() in result:
            raise InputError(f"the key {quoted(key)} appears twice. Delete one, or start a new list item with '-'.", source)
        result[key.lower()] = value
    return result


def read_json(text: str, source: str) -> Any:
    try:
        return json.loads(
            text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=lambda p: _mapping(p, source)
        )
    except json.JSONDecodeError as error:
        fault = f"this is not valid JSON ({error.msg.lower()}). Check the commas, and put a fraction in quotes."
        raise InputError(fault, Place(source, text, error.pos, error.pos + 1)) from None
    except RecursionError:
        raise InputError(_TOO_DEEP, source) from None


def read_yaml(text: str, source: str) -> Any:
    import yaml

    stack: list[tuple[Any, list[Any]]] = [(None, [])]
    anchors: dict[str | None, Any] = {}
    try:
        for event in yaml.parse(text, Loader=yaml.CBaseLoader):
            if isinstance(event, yaml.CollectionStartEvent):
                stack.append((event, []))
                if len(stack) > limits.BRACKETS:
                    raise InputError(_TOO_DEEP, source)
            elif isinstance(event, yaml.CollectionEndEvent):
                start, items = stack.pop()
                is_list = isinstance(event, yaml.SequenceEndEvent)
                anchors[start.anchor] = items if is_list else _mapping(zip(items[::2], items[1::2]), source)
                stack[-1][1].append(anchors[start.anchor])
            elif isinstance(event, yaml.ScalarEvent):
                anchors[event.anchor] = event.value
                stack[-1][1].append(event.value)
            elif isinstance(event, yaml.AliasEvent):
                if event.anchor not in anchors:
                    raise InputError(f"the alias {quoted(event.anchor)} has no anchor before it. Add one.", source)
                stack[-1][1].append(anchors[event.anchor])
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        place = Place(source, text, mark.index, mark.index + 1) if mark else source
        raise InputError(f"this is not valid YAML ({problem}). Check the brackets, and indent with spaces.", place) from None
    documents = [document for document in stack[0][1] if document != ""]
    if len(documents) > 1:
        raise InputError("the file holds several YAML documents. Keep one.", source)
    return documents[0] if documents else None

"""Carrying an agent's session and source over to the commits and records that are made for it."""

from collections.abc import Callable, Iterable

from gitmem.text.secrets import mask


def origin_trailers(values_of: Callable[[str], Iterable[str]]) -> list[tuple[str, str]]:
    return [(key, mask(value)) for key in ("Session", "Source") for value in values_of(key)]

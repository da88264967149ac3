"""Checking a record's fields, with messages that name the place and the field."""

from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from ..errors import RknnError

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)


class Schema(BaseModel):
    """Fields that a format does not need are ignored, and an id may be a number."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


def parse(schema: type[M], data: Any, where: str, format: str) -> M:
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        field = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in fault["loc"])
        cause = "Input should be an object" if fault["type"] == "model_type" else fault["msg"]
        nested = ", field " in where or not field
        place = where + field if nested else f"{where}, field {field.lstrip('.')}"
        raise RknnError(f"{place}: {cause}. Correct it, or check that it is {format}.") from error


def item_at(items: Sequence[T], index: int, where: str, what: str) -> T:
    if not 0 <= index < len(items):
        raise RknnError(
            f"{where}: there is no {what} {index}; the {len(items)} there are count from 0. "
            "Correct the number."
        )
    return items[index]


def items_in(items: Sequence[T], start: int, end: int, where: str) -> Sequence[T]:
    if not 0 <= start < end <= len(items):
        raise RknnError(
            f"{where}: words {start} to {end} are not a range within the sentence's "
            f"{len(items)} words. Count from 0, with the end exclusive."
        )
    return items[start:end]

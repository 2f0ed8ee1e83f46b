"""The base of every record that is stored or sent, and how it takes what a newer release wrote."""

from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler, GetPydanticSchema, ValidationInfo, field_validator
from pydantic_core import core_schema

from .errors import NewerRelease

_Words = TypeVar("_Words")


def _or_any_word(words: Any, handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
    return core_schema.union_schema([handler(words), core_schema.str_schema(strict=True)], mode="left_to_right")


Open = Annotated[_Words, GetPydanticSchema(_or_any_word)]
"""An enum or literal that a newer release may add to. A word that we do not know is kept as a plain string.

So compare such a field with the words that you know, and give every table that it indexes a default.
"""


class Frozen(BaseModel):
    """Unknown fields are ignored, so that a record from a newer worker opens in an older client.

    A change that older code would misread raises the default of the record's `format` or `schema_version`.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    @field_validator("format", "schema_version", check_fields=False)
    @classmethod
    def _known_format(cls, found: Any, info: ValidationInfo) -> Any:
        known = cls.model_fields[info.field_name or ""].default
        if isinstance(found, int) and found > known:
            raise NewerRelease(f"{cls.__name__.strip('_')} with {info.field_name} {found} (this release reads {known})")
        return found

    def but(self, **changes: Any) -> Self:
        """A copy with some fields changed, checked as a new record is."""
        fields = self.__dict__ | changes
        if len(fields) > len(self.__dict__):
            raise TypeError(f"{type(self).__name__} has no field {min(changes.keys() - self.__dict__.keys())!r}")
        return self.__pydantic_validator__.validate_python(fields)

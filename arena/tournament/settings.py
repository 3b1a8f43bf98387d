"""A host's rules and limits, from a TOML file and from flags."""

import dataclasses
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, create_model, model_validator

from arena.errors import InputError
from arena.limits import Limits
from arena.rules import Contract, Rules, RulesError
from arena.toml_files import Section, read_toml


class _RulesSection(Section):
    variants: Annotated[list[str], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)] = Field(
        default_factory=list
    )
    values: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _playable(self) -> "_RulesSection":
        Rules(self.variants, self.values)
        return self


_LIMIT_FIELDS: dict[str, Any] = {
    limit.name: (
        limit.type,
        Field(limit.default, ge=limit.metadata.get("least"), le=limit.metadata.get("most"), strict=True),
    )
    for limit in dataclasses.fields(Limits)
}
_LimitsSection = create_model("_LimitsSection", __base__=Section, **_LIMIT_FIELDS)


class _SettingsFile(Section):
    rules: _RulesSection = _RulesSection()
    limits: _LimitsSection = _LimitsSection()  # type: ignore[valid-type]


def read_settings(
    path: Path | None, variants: Iterable[str], values: Mapping[str, int], limits: Mapping[str, Any]
) -> tuple[Rules, Limits]:
    """The file's settings, if there is one. The variants are added to its own, and the rest override it."""
    file = read_toml(path, _SettingsFile, str(path)) if path else _SettingsFile()
    try:
        merged = {Contract.parse(name): value for name, value in (*file.rules.values.items(), *values.items())}
        rules = Rules([*file.rules.variants, *variants], merged)
    except RulesError as error:
        raise InputError(str(error)) from None
    return rules, Limits(**file.model_dump()["limits"] | dict(limits))

"""Gives a command an option for each setting. Settings does all the checking."""

import inspect
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from pydantic import ValidationError

from app.errors import UserError
from app.settings import Settings
from segmentation.methods import METHODS

Command = Callable[..., int | None]

PLACEHOLDERS = {
    "size": "WxH",
    "share": "WHAT",
    "region": "X,Y,W,H",
    "microphone": "NAME",
    "reach_m": "METRES",
    "exposure_ms": "MS",
    "white_balance_k": "KELVIN",
    "margin": "S",
    "method": "NAME",
    "network_device": "DEVICE",
    "models": "DIR",
    "room": "RECORDING",
    "rotate": "DEGREES",
    "name": "TEXT",
    "title": "TEXT",
    "away_text": "TEXT",
    "away_after_s": "SECONDS",
}


def with_settings(names: Collection[str]) -> Callable[[Command], Command]:
    """The command's argument `overrides` gets those that were given, checked."""

    def decorate(command: Command) -> Command:
        def call(**arguments: Any) -> int | None:
            given = {name: value for name in names if (value := arguments.pop(name)) is not None}
            return command(**arguments, overrides=_checked(given))

        own = inspect.signature(command).parameters.values()
        parameters = [parameter for parameter in own if parameter.name != "overrides"]
        parameters += [_option(name) for name in Settings.model_fields if name in names]
        call.__name__, call.__doc__ = command.__name__, command.__doc__
        call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return call

    return decorate


def flag(setting: str) -> str:
    """A setting's name carries its unit; the option shows that as its placeholder."""
    return "--" + re.sub("_(m|ms|s|k)$|(?<=parameter)s", "", setting).replace("_", "-")


def _option(name: str) -> inspect.Parameter:
    field = Settings.model_fields[name]
    kind: object
    text = field.description or ""
    if field.annotation is bool:
        default = "On" if field.default else "Off"
        switch = f"{flag(name)}/--no-{flag(name)[2:]}"
        kind = Annotated[
            bool | None, typer.Option(switch, description=f"{text} {default} by default.")
        ]
    elif name == "parameters":
        text = "One of the method's own parameters. May be repeated."
        kind = Annotated[
            list[str] | None, typer.Option(flag(name), metavar="NAME=N", description=text)
        ]
    elif name == "never_show":
        option = typer.Option(flag(name), metavar="X,Y,W,H", description=f"{text} May be repeated.")
        kind = Annotated[list[str] | None, option]
    else:
        if get_origin(field.annotation) is Literal:
            text += f" One of {', '.join(get_args(field.annotation))}."
        if field.default not in (None, "") and name != "region":
            text += f" Default: {field.default}."
        placeholder = PLACEHOLDERS.get(name) or _placeholder(name)
        kind = Annotated[
            str | None, typer.Option(flag(name), metavar=placeholder, description=text)
        ]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)


def _placeholder(name: str) -> str:
    annotation = Settings.model_fields[name].annotation
    kinds = {annotation, *get_args(annotation)}
    return "FILE" if Path in kinds else "N" if kinds & {int, float} else name.upper()


def method_settings(spec: str, overrides: dict[str, Any]) -> Settings:
    """`spec` is NAME, or NAME:PARAMETER=N with more after commas."""
    name, _, pairs = spec.partition(":")
    return Settings(
        **overrides, **_checked({"method": name, "parameters": pairs.split(",") if pairs else []})
    )


def _checked(given: dict[str, Any]) -> dict[str, Any]:
    if pairs := given.pop("parameters", None):
        given["parameters"] = _parameters(given.get("method", Settings().method), pairs)
    try:
        settings = Settings(**given)
    except ValidationError as error:
        fault = error.errors()[0]
        name, reason = str(fault["loc"][0]), fault["msg"].removeprefix("Value error, ")
        value = " ".join(given[name]) if isinstance(given[name], list) else given[name]
        raise UserError(f"{flag(name)} can't be {value}: {reason}.") from None
    return {name: getattr(settings, name) for name in given}


def _parameters(method: str, pairs: list[str]) -> dict[str, dict[str, float]]:
    known = {one.name: one for one in METHODS[method].parameters} if method in METHODS else {}
    values = {}
    for name, _, text in (pair.partition("=") for pair in pairs):
        if name not in known:
            choice = f"It has {', '.join(known)}." if known else "It has none."
            raise UserError(f"The method {method} has no parameter {name}. {choice}")
        low, high = known[name].low, known[name].high
        try:
            values[name] = float(text)
        except ValueError:
            values[name] = float("nan")
        if not low <= values[name] <= high:
            raise UserError(f"--parameter {name} takes a number from {low} to {high}.")
    return {method: values}

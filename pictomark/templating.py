"""Jinja, set up alike for every page: values are escaped, and a missing one is an error."""

from jinja2 import Environment, PackageLoader, StrictUndefined


def templates_in(package: str, folder: str = "templates") -> Environment:
    return Environment(
        loader=PackageLoader(package, folder),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )

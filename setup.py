"""Finds the packages. Everything else about the build is in setup.cfg.

Four top-level folders are installed inside `pictomark`. The build takes them from where they are,
and not through their links, because a checkout on Windows has text files in place of the links.
"""

from setuptools import find_packages, setup

LINKED = ("calibration", "relevance", "vtc", "workers")

own = find_packages(include=["pictomark*"])
linked = [f"pictomark.{name}" for name in find_packages(include=[f"{each}*" for each in LINKED])]
setup(
    packages=sorted({*own, *linked}),
    package_dir={f"pictomark.{name}": name for name in LINKED},
)

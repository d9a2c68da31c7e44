"""The errors that a user can act on."""

from collections.abc import Collection
from itertools import islice

NAMED_AT_MOST = 5


class PictomarkError(Exception):
    """A problem whose message names the cause and the remedy."""


class InputError(PictomarkError):
    """A response, file or picture can't be used as it is."""


class NotFoundError(InputError):
    """No exam, response or run has that name."""


class ConflictError(InputError):
    """What was asked for contradicts what is stored."""


class ModelError(PictomarkError):
    """A model, encoder or calibration is missing, damaged or mismatched."""


class ServiceError(PictomarkError):
    """The database, the broker or a worker can't do its job."""


def name_a_few(names: Collection[str]) -> str:
    """Names for a message: quoted, with control characters escaped, and never a screenful."""
    shown = ", ".join(repr(name[:60]) for name in islice(names, NAMED_AT_MOST))
    rest = len(names) - NAMED_AT_MOST
    return f"{shown} and {rest:,} more" if rest > 0 else shown

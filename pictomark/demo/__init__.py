"""A small example exam. CREDITS.md says where it comes from."""

from pathlib import Path

RESPONSES = Path(__file__).parent / "responses.csv"
PICTURES = Path(__file__).parent / "pictures"
ESSAYS = Path(__file__).parent / "essays" / "responses.csv"
ESSAY_PICTURES = ESSAYS.with_name("pictures")

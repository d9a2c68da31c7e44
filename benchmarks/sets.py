"""What the benchmarks share: the measuring sets, the peer, and Markdown rows."""

import argparse
import logging
from pathlib import Path

from pictomark.encoders.devices import best_device
from pictomark.encoders.siglip import Siglip
from pictomark.settings import ScoringSettings

ON_TOPIC = {
    "SAILS": ("sails/responses.csv", {"group": "learner", "fits": "1"}),
    "COCO": ("coco/responses.csv", {}),
    "rooms": ("rooms/responses.csv", {}),
    "Flickr8k test": ("flickr8k/captions.csv", {"split": "test"}),
}
EXPERT = "flickr8k/expert_ratings.csv"
WRONG_WORDS: dict[str, tuple[str, list[dict[str, str]]]] = {
    "SAILS": ("sails/wrong_words.csv", [{}]),
    "Flickr8k test": ("flickr8k/wrong_words_test.csv", [{}]),
    "COCO": ("coco/wrong_words.csv", [{"kind": "object"}, {"kind": "attribute"}]),
}
DATA_HELP = "the folder that holds sails/, flickr8k/ and so on"


def data_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help=DATA_HELP)
    return Path(parser.parse_args().data)


def paper_arguments(description: str | None) -> argparse.Namespace:
    """For a benchmark that trains models, whose progress is then logged."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help=DATA_HELP)
    parser.add_argument("out", type=Path, help="a folder for the models; finished ones are kept")
    parser.add_argument("--encoder", default="timm/resnet50.a1_in1k", help="or googlenet")
    parser.add_argument("--encoder-weights", type=Path)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("pictomark").setLevel(logging.INFO)
    return parser.parse_args()


def open_peer() -> Siglip:
    settings = ScoringSettings.resolve()
    return Siglip.open(settings.encoder_dir, settings.cache_folder, best_device())


def print_row(name: str, *shares: float) -> None:
    print(f"| {name} | " + " | ".join(f"{100 * share:.2f}" for share in shares) + " |", flush=True)

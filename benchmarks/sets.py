"""The measuring sets, found under the folder given on the command line."""

import argparse
from pathlib import Path

ON_TOPIC = {
    "SAILS": ("sails/responses.csv", {"group": "learner", "fits": "1"}),
    "COCO": ("coco/responses.csv", {}),
    "rooms": ("rooms/responses.csv", {}),
    "Flickr8k test": ("flickr8k/captions.csv", {"split": "test"}),
}
WRONG_WORDS = {
    "SAILS": "sails/wrong_words.csv",
    "Flickr8k test": "flickr8k/wrong_words_test.csv",
}


def data_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds sails/, flickr8k/ and so on")
    return Path(parser.parse_args().data)

"""Make the vocabulary that key points are proposed from."""

import argparse
from pathlib import Path

from benchmarks.sets import DATA_HELP, open_peer
from pictomark.train.key_point_vocabulary import make_vocabulary

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=DATA_HELP)
    parser.add_argument("wordnet", type=Path, help="WordNet 3.0's folder, as in wordnet-base")
    given = parser.parse_args()
    make_vocabulary(given.data, given.wordnet, open_peer())

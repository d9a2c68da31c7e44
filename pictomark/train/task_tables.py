"""Making the tables that stories, comparisons and charts are judged with."""

import random
from collections.abc import Sequence

import torch
from sklearn.cluster import KMeans
from torch import Tensor
from torch.nn.functional import normalize

from pictomark.encoders.pictures import Picture
from pictomark.encoders.siglip import Siglip
from pictomark.encoders.text import split_sentences
from pictomark.errors import ModelError
from pictomark.scoring.model import Model
from pictomark.scoring.tasks.tables import PICTURE_KINDS, TaskTables

DRAWINGS, STORY_SENTENCES, CAPTION_SENTENCES, CAPTIONS_READ = 384, 320, 192, 3_000
WORDINGS = {
    "bar chart": ("a bar chart", "a column chart", "a horizontal bar graph", "a histogram"),
    "line graph": ("a line graph", "a line chart", "a graph with curves", "a time series plot"),
    "pie chart": ("a pie chart", "pie charts", "a circle graph", "a doughnut chart"),
    "table": ("a table of data", "a table of numbers", "rows and columns", "a spreadsheet"),
    "map": ("a map", "a floor plan", "a town plan", "two maps of one place"),
    "diagram": ("a process diagram", "a flow chart", "a labelled diagram", "a life cycle diagram"),
    "photo": ("a photo", "a photo of people", "a photo of a room", "a landscape photo"),
    "drawing": ("a cartoon", "clip art", "a comic strip", "an illustration from a picture book"),
}


def make_task_tables(
    model: Model, drawings: Sequence[Picture], stories: Sequence[str], captions: Sequence[str]
) -> TaskTables:
    """Only the centres of clusters are kept, and no single picture or sentence."""
    if not (isinstance(model.encoder, Siglip) and model.relevance.settings.distilled):
        raise ModelError("The task tables need a distilled model.")

    def sentences(texts: Sequence[str]) -> Tensor:
        ids = [model.lexicon.ids(each.words) for text in texts for each in split_sentences(text)]
        return model.relevance.encode_all(ids).cpu()

    some_captions = random.Random(0).sample(captions, min(len(captions), CAPTIONS_READ))
    return TaskTables(
        _centres(model.encoder.views(drawings)[:, 0], DRAWINGS),
        torch.cat(
            [
                _centres(sentences(stories), STORY_SENTENCES),
                _centres(sentences(some_captions), CAPTION_SENTENCES),
            ]
        ),
        torch.stack([model.encoder.texts(WORDINGS[kind]) for kind in PICTURE_KINDS]),
    )


def _centres(vectors: Tensor, most: int) -> Tensor:
    count = max(min(most, 2 * len(vectors.unique(dim=0)) // 3), 1)
    clusters = KMeans(count, n_init=1, random_state=0).fit(vectors.numpy())
    return normalize(torch.from_numpy(clusters.cluster_centers_))

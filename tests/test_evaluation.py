import json

import pytest
from PIL import Image

from pictomark.demo import PICTURES
from pictomark.errors import InputError
from pictomark.formats.captions import read_captions, require_columns
from tests.support import pictomark, write_csv

CAPTIONS = [("cat", "A cat is looking at us ."), ("coffee", "A cup of coffee , with a spoon .")]
HEADER = ("response_id", "prompt_id", "text", "On topic?", "rating")


def pairs(path, **where):
    return [(each.prompt_id, each.text) for each in read_captions(path, where)]


def flickr_file(path, encoding="utf-8"):
    lines = [f"{name}.jpg#0\t{text}\r\n" for name, text in CAPTIONS]
    lines.insert(1, "2258277193_586949ec62.jpg.1#0\tpeople waiting for the subway\r\n\r\n")
    path.write_text("".join(lines), encoding, newline="")
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["Flickr8k.token.txt", "results_20130124.token"])
def test_flickrs_caption_files_are_read(tmp_path, name, encoding):
    assert pairs(flickr_file(tmp_path / name, encoding), split="train") == CAPTIONS


def test_a_table_with_flickrs_ids_is_still_a_table(tmp_path):
    (tmp_path / "a.tsv").write_text("response_id\tprompt_id\ttext\ncat.jpg#0\tcat\tA cat.\n")
    assert pairs(tmp_path / "a.tsv") == [("cat", "A cat.")]


def test_flickr8ks_official_split_is_kept(tmp_path):
    path = flickr_file(tmp_path / "Flickr8k.token.txt")
    with pytest.raises(InputError, match="'split'"):
        require_columns([path], {"split": "test"})
    (tmp_path / "Flickr_8k.trainImages.txt").write_text("cat.jpg\n")
    (tmp_path / "Flickr_8k.testImages.txt").write_text("coffee.jpg\n")
    assert (pairs(path, split="train"), pairs(path, split="test")) == (CAPTIONS[:1], CAPTIONS[1:])


def test_cocos_caption_file_is_read(tmp_path):
    images = [{"id": 7 + n, "file_name": f"{name}.jpg"} for n, (name, _) in enumerate(CAPTIONS)]
    notes = [{"image_id": 7 + n, "id": n, "caption": text} for n, (_, text) in enumerate(CAPTIONS)]
    path = tmp_path / "captions_train2017.json"
    path.write_text(json.dumps({"images": images[::-1], "annotations": notes}))
    assert pairs(path) == CAPTIONS
    found = json.loads(pictomark("evaluate", path, "--pictures", PICTURES, "--json").stdout)
    assert (found["answers"], found["made"]["accuracy"], found["real"]) == (2, 1, None)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("instances.json", '{"images": [], "annotations": [{"image_id": 1}]}', "isn't a COCO"),
        ("cut.json", '{"images": [', "isn't a COCO"),
        ("empty.json", '{"images": [], "annotations": []}', "no captions"),
        ("captions.token", "a.jpg#0\tA dog.\nand a cat\n", "line 2"),
    ],
)
def test_a_faulty_caption_file_is_explained(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        pairs(tmp_path / name)


def test_labels_and_ratings_are_measured_as_people_type_them(tmp_path):
    rows = [
        (1, "cat", "A cat has green eyes.", "Yes", "4"),
        (2, "coffee", "A cup of coffee is on a saucer.", "on-topic", "4,0"),
        (3, "cat", "A bus is in the street.", "Off topic", "1"),
        (4, "coffee", "Two men play tennis.", "0.0", "1"),
        (5, "cat", "A train is late.", "", ""),
        (6, "cat", "", "1", "4"),
    ]
    command = ("evaluate", write_csv(tmp_path / "set.csv", rows, HEADER), "--pictures", PICTURES)
    command += ("--label-column", "on topic", "--rating-column", "rating")
    found = json.loads(pictomark(*command, "--json").stdout)
    assert (found["answers"], found["tau_c"]) == (5, 1)
    assert found["made"]["accuracy"] == found["real"]["average_precision"] == 1
    assert found["real"]["positive"] > found["real"]["negative"]
    table = pictomark(*command).stdout
    assert all(name in table for name in ("ACC", "AP", "P@50", "POS", "NEG", "labelled off topic"))


def test_the_gate_is_plotted(tmp_path):
    pictomark(
        "gate", "A dog runs for $5 or $^.", "Two girls are singing.", "--out", tmp_path / "g.png"
    )
    with Image.open(tmp_path / "g.png") as plot:
        assert len(plot.getcolors(1_000_000)) > 100

"""`sample` and `calibrate` as an examiner uses them, on the demo's pictures and on SAILS."""

import csv
import html
import json
import re
from itertools import product

import pytest
from bs4 import BeautifulSoup

from benchmarks.calibrating import flags_and_misses, mark_agreement
from pictomark import InputError, ModelError, Response, Scorer, calibrate
from pictomark.demo import PICTURES
from pictomark.encoders.pictures import Picture
from pictomark.encoders.versions import model_version
from pictomark.formats.file_options import FileOptions
from pictomark.formats.labelled import Columns, read_labelled_exam
from pictomark.formats.table import name_rows
from pictomark.scoring.deciding import Decider
from pictomark.settings import SHIPPED_MODEL
from tests.support import CAT, nearly, pictomark, records, write_csv

HEADER = ("response_id", "prompt_id", "text", "On topic?", "band", "second", "L1", "wrong")
NOUNS = {"cat": ("cat", "kitten", "pet", "tabby"), "coffee": ("cup", "coffee", "drink", "mug")}
OPENINGS = ("A", "The", "I see a", "There is a", "This", "One", "It shows a", "Here the")
# The examiners like answers that say more.
ENDINGS = {"": 10, "is here": 20, "is small": 20, "is close to us": 30, "is brown and white": 40,
           "looks warm and soft today": 40}  # fmt: skip
HOSTILE = "<script>alert(1)</script> My cat <img src=x> is looking at the camera."


def marked_rows():
    """Model-written answers, model-labelled by rule."""
    rows = [
        (prompt, f"{opening} {noun} {end}.", "yes", band, band, "Thai" if band > 20 else "Urdu", "")
        for prompt, nouns in NOUNS.items()
        for opening, noun, (end, band) in product(OPENINGS, nouns, ENDINGS.items())
    ]
    pasted = f"<p>{html.escape(HOSTILE)}</p>"  # A cell's HTML is read as its text.
    rows += [("cat", pasted, "no", 0, 0, "<b>Thai", ""), ("cat", "", "no", 0, 0, "Thai", "")]
    rows += [("coffee", "A dog runs.", "Off topic", 0, "", "thai ", "dog; 6-10")]
    return [(f"r{number}", *row) for number, row in enumerate(rows)]


def read_labelled(path, columns, pictures=PICTURES):
    return read_labelled_exam(path, columns, FileOptions(pictures))[0]


def calibrated(path, **options):
    out = path.with_suffix("")
    return calibrate(path, pictures=PICTURES, label_column="on_topic", out=out, **options)


@pytest.fixture(scope="module")
def exam(tmp_path_factory, shared_home):
    folder = tmp_path_factory.mktemp("exam")
    models = [("cat", "A striped cat stares at the viewer."), ("astronaut", "A woman smiles.")]
    done = pictomark(
        *("calibrate", write_csv(folder / "marked.csv", marked_rows(), HEADER)),
        *("--pictures", PICTURES, "--label-column", "on topic", "--out", folder / "out"),
        *("--mark-column", "band", "--second-mark-column", "second", "--group-column", "l1"),
        *("--mark-column", "second", "--scale", "0:40:10"),
        *("--wrong-words-column", "wrong", "--home", shared_home),
        *("--model-answers", write_csv(folder / "models.csv", models, ("prompt_id", "text"))),
    )
    assert "at most 10, as you asked" in done.stdout
    assert "line 387: blank or not English" in done.stderr
    return folder / "out"


def test_it_marks_new_answers_on_the_examiners_scale(exam):
    texts = ["That kitty is brown and white.", "A kitty.", "The coffee is here.", "I like trains."]
    results = Scorer.load(calibration=exam).score(CAT, texts)
    assert [each.decision for each in results] == ["on_topic"] * 2 + ["off_topic"] * 2
    assert [each.mark for each in results] == [40, 10, 0, 0]
    assert [each.marks for each in results] == [{"second": mark} for mark in (40, 10, 0, 0)]


def test_what_the_default_passes_is_never_off_topic_and_what_it_doubts_never_passes(exam, scorer):
    texts = [f"{each} is looking at us." for each in ("A fox", "A lynx", "It", "A pet", "A tiger")]
    texts += ["Green eyes and long whiskers.", "The drink is here.", "This one is close to us."]
    usual, ours = (each.score(CAT, texts) for each in (scorer, Scorer.load(calibration=exam)))
    assert any(each.read_twice for each in ours)
    for before, after in zip(usual, ours, strict=True):
        assert after.decision != ("off_topic" if before.decision == "on_topic" else "on_topic")


def test_a_picture_without_labels_keeps_the_models_thresholds_and_says_so(exam, scorer, caplog):
    arguments = PICTURES / "astronaut.jpg", ["A woman in an orange space suit is smiling."]
    [ours], [usual] = Scorer.load(calibration=exam).score(*arguments), scorer.score(*arguments)
    assert (ours.relevance, ours.mark) == (usual.relevance, 30)
    assert usual.mark == 3.5
    assert "no labels for 'astronaut.jpg" in caplog.text


def test_results_depend_on_neither_the_batch_nor_the_queue(exam, tmp_path, start_service):
    texts = ["A dog is here.", "", "A cup. It is red. I like it.", "The cat looks at us."]
    rows = [(n, *row) for n, row in enumerate(product(("cat", "coffee", "astronaut"), texts))]
    path, scorer = write_csv(tmp_path / "new.csv", rows), Scorer.load(calibration=exam)
    alone = [
        next(scorer.score_responses([Response(str(n), p, t)], {p: PICTURES / f"{p}.jpg"})).to_dict()
        for n, p, t in rows
    ]
    start_service()
    pictomark(
        "submit", path, "--pictures", PICTURES, "--exam", "new", "--calibration", exam, "--wait"
    )
    assert records(pictomark("results", "--exam", "new").stdout) == nearly(alone)


def test_calibrating_again_at_another_risk_changes_only_thresholds(tmp_path):
    made = []
    for risk in 0.01, 0.05:
        path = write_csv(tmp_path / f"at {100 * risk:.0f}.csv", marked_rows(), HEADER)
        done = calibrated(path, mark_column="band", max_false_flags=risk, max_false_word_flags=risk)
        made.append(Scorer.load(calibration=done.calibration))
    before, after = (each.calibration for each in made)
    texts = [*(row[2] for row in marked_rows()[::9]), "A dog is here.", "I like trains."]
    responses, cat = [Response("r", "cat", text) for text in texts], {"cat": Picture.read(CAT)}
    regraded = [
        Decider(after).regraded(text, cat["cat"].digest, result, raw)
        for text, (result, raw) in zip(
            texts, made[0].score_with_raw_scores(responses, cat), strict=True
        )
    ]
    assert before.word_threshold != after.word_threshold
    # Only a response whose flags change must be scored again, for its key points.
    assert regraded.count(None) < len(texts) / 4
    for quick, fresh in zip(regraded, made[1].score_responses(responses, cat), strict=True):
        assert quick is None or quick.to_dict() == nearly(fresh.to_dict())


def test_the_report_is_whole_in_itself_and_keeps_text_as_text(exam):
    page = BeautifulSoup((exam / "report.html").read_text("utf-8"), "html.parser")
    assert not page.select("script, link, iframe, th b")
    assert all(image["src"].startswith("data:") and image["alt"] for image in page.select("img"))
    assert HOSTILE in [each.text for each in page.select("blockquote")]
    assert page.h2.text == "What to expect"
    titles = {each.text for each in page.select("th")}
    assert titles >= {"Thai", "Urdu", "cat", "coffee", "P@50", "Agreement (QWK)"}
    assert "thai" not in titles
    assert not re.search(r"\bnan\b", page.text)


def test_the_file_holds_no_text_and_is_tied_to_its_model(exam, tmp_path):
    content = (exam / "calibration.json").read_text()
    assert not re.search(r"\b(kitten is|camera|striped|Thai)\b", content)
    stored, path = json.loads(content), tmp_path / "calibration.json"
    for change, message in [
        ({"model": "another"}, "`pictomark calibrate` again"),
        ({"exam": stored["exam"] | {"references": "AAAA"}}, "damaged"),
        ({"marker": stored["marker"] | {"weights": stored["exam"]["centre"]}}, "don't match"),
    ]:
        path.write_text(json.dumps(stored | change))
        with pytest.raises(ModelError, match=message):
            Scorer.load(calibration=path)


def test_the_same_labels_give_the_same_calibration_and_none_is_overwritten(tmp_path):
    path = write_csv(tmp_path / "marked.csv", marked_rows(), HEADER)
    first = calibrated(path)
    first.calibration.parent.rename(tmp_path / "kept")
    assert calibrated(path).version == first.version
    with pytest.raises(InputError, match="never changes"):
        calibrated(path)


@pytest.mark.parametrize(
    ("rows", "column", "typed", "message"),
    [
        ([1, 2, 3, 7], 3, "maybe", "lines 3 to 5 and 9: on_topic should be 1 or 0"),
        (range(387), 3, "0", "lines 2 to 388: every label is off topic"),
        ([4, 9], 1, "park", r"no picture for the prompt 'park' \(.*lines 6 and 11\)"),
        ([0, 5], 0, "same", r"'same' more than once \(lines 2 and 7\)"),
        ([0], 4, "good", "line 2: band should be a number"),
        ([0], 7, "zebra", "line 2: wrong should be words of the text"),
        ([2, 5], 4, "41", "lines 4 and 7: a mark lies outside the scale, 0 to 40"),
        (range(200), 3, "", "has 184. Label 115 more"),
        (range(350), 4, "", "needs 50"),
    ],
)
def test_a_fault_in_the_spreadsheet_is_named_by_its_rows(tmp_path, rows, column, typed, message):
    table = list(map(list, marked_rows()))
    for row in rows:
        table[row][column] = typed
    path = write_csv(tmp_path / "marked.csv", table, HEADER)
    with pytest.raises(InputError, match=message):
        calibrated(path, mark_column="band", wrong_words_column="wrong", scale="0:40:1")
    assert not (tmp_path / "marked").exists()


def test_a_models_files_alone_give_its_version(scorer, tmp_path):
    assert model_version(SHIPPED_MODEL) == scorer.model.version
    with pytest.raises(ModelError, match="missing or damaged"):
        model_version(tmp_path)


def test_one_class_and_contradictions_are_noted(tmp_path):
    rows = marked_rows()[:384]
    [note] = read_labelled(write_csv(tmp_path / "a.csv", rows, HEADER), Columns("on_topic")).notes
    assert "lines 2 to 385: every label is on topic" in note
    rows.append(("twin", "cat", rows[3][2].upper(), "no"))
    read = read_labelled(write_csv(tmp_path / "b.csv", rows, HEADER), Columns("on_topic"))
    assert "lines 5 and 386: contradictory duplicates" in read.notes[0]
    assert [each.line for each in read.rows if each.disputed] == [5, 386]


def test_an_exam_of_one_picture_and_one_class_is_calibrated_on_unrelated_answers(tmp_path):
    path = write_csv(tmp_path / "cats.csv", marked_rows()[:192], HEADER)
    done = calibrated(path, max_false_flags=0.02)
    assert done.assessment.overall.unrelated_misses.share < 0.03
    texts = ["A cat is close.", "Green eyes and long whiskers fill this feline portrait.", "I ski."]
    results = Scorer.load(calibration=done.calibration).score(CAT, texts)
    usual, unusual, unrelated = (each.decision for each in results)
    assert (usual, unrelated) == ("on_topic", "off_topic")
    assert unusual != "off_topic"


def test_a_limit_typed_as_a_percentage_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"0\.01 for 1%"):
        calibrated(tmp_path / "marked.csv", max_false_flags=1)


def test_many_rows_are_named_briefly():
    assert name_rows([7]) == "line 7"
    assert name_rows(range(0, 2_000, 2)).endswith("36, 38 and 980 more")


def test_a_sample_goes_to_the_examiners_and_back(tmp_path):
    rows = [*marked_rows()[:384], ("odd", "cat", "=An animal sleeps on a bed.", "", "", "", "Thai")]
    path, out = write_csv(tmp_path / "all.csv", rows, HEADER), tmp_path / "to-label.csv"
    command = ("sample", path, "--pictures", PICTURES, "--random", 310, "--doubtful", 8)
    assert "310 random and 8 doubtful" in pictomark(*command, "--keep", "L1", "--out", out).stderr
    assert "may hold labels" in pictomark(*command, "--out", out, status=1).stderr
    with out.open(encoding="utf-8-sig", newline="") as stream:
        chosen = list(csv.DictReader(stream))
    assert "'=An animal sleeps on a bed." in [row["text"] for row in chosen]
    chosen.append(chosen[0] | {"response_id": "added by hand", "picked_as": ""})
    write_csv(out, [(row | {"on_topic": "y"}).values() for row in chosen], list(chosen[0]))
    found = calibrated(out, group_column="L1").assessment
    assert found.overall.false_flags.out_of == 310
    assert found.by_group.keys() == {"Thai", "Urdu"}


def test_on_sails_few_are_missed_and_learners_fare_as_natives_do(sails, monkeypatch):
    monkeypatch.setenv("PICTOMARK_SECOND_READER", "false")  # It would take minutes here.
    columns = Columns("fits", "mark", group="group")
    rows = read_labelled(sails / "responses.csv", columns, sails / "pictures").rows
    missed, learners, natives, *_ = flags_and_misses(rows, ["I like tea."], sails / "pictures", 0)
    assert missed <= 0.004
    assert max(learners, natives) <= 0.01
    order, qwk, _ = mark_agreement(rows, sails / "pictures", 0)
    assert order >= 0.6
    assert qwk >= 0.7

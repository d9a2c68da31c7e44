import io
import struct
import sys

import av
import numpy as np
import pytest
import torch
from PIL import Image

from pictomark.encoders.pictures import Picture
from pictomark.errors import InputError
from pictomark.workers.status import read_status
from tests.clips import ANIMATIONS, CODECS, clip, greys, levels_of
from tests.queueing import PICTURES, entry
from tests.support import CAT, COFFEE, nearly, pictomark, records, write_csv

ABOUT = ["A cat is looking at the camera.", "There is a cup of coffee.", "A train is in the snow."]


def photos(*paths):
    return [next(Picture.read(path).frames()).resize((224, 224)) for path in paths]


@pytest.mark.parametrize("suffix", [*CODECS, *ANIMATIONS])
def test_frames_are_sampled_evenly(tmp_path, suffix):
    path = clip(tmp_path / f"fade{suffix}", greys(range(0, 240, 3)))
    assert levels_of(path) == pytest.approx(range(15, 240, 30), abs=5)


@pytest.mark.parametrize("suffix", [".webm", ".gif", ".webp"])
def test_a_frame_counts_for_as_long_as_it_is_shown(tmp_path, suffix):
    path = clip(tmp_path / f"slides{suffix}", greys([0, 200, 100]), seconds=[6, 2, 0.1])
    assert levels_of(path) == pytest.approx([0] * 6 + [200] * 2, abs=3)


def test_a_browsers_recording_with_no_stated_length_is_read(tmp_path):
    path = clip(tmp_path / "recorded.webm", greys(range(0, 240, 3)), live="1")
    with av.open(path) as container:
        assert container.duration is None
    assert levels_of(path) == pytest.approx(range(15, 240, 30), abs=5)


def test_only_what_a_trimmed_clip_shows_is_sampled(tmp_path):
    path = clip(tmp_path / "trimmed.mp4", greys(range(0, 240, 3)))
    content = bytearray(path.read_bytes())
    at = content.index(b"elst") + 12  # The edit list's one entry: its length, then its start.
    length, start = struct.unpack_from(">II", content, at)
    struct.pack_into(">II", content, at, length // 5, start)
    path.write_bytes(content)
    assert levels_of(path) == pytest.approx(range(3, 48, 6), abs=4)


def test_a_phones_video_is_turned_upright(tmp_path):
    [image] = greys([0])
    image.paste("white", (0, 0, 16, 16))
    path = clip(tmp_path / "phone.mp4", [image], rotation=-90)
    frame = np.array(next(Picture.read(path).frames()))
    assert frame.shape == (32, 16, 3)
    assert frame[:12].min() > 200 > 50 > frame[20:].max()


@pytest.mark.parametrize("suffix", [".mp4", ".webm", ".avi", ".gif"])
def test_a_clip_that_was_cut_short_is_refused(tmp_path, suffix):
    noise = np.random.default_rng(0).integers(256, size=(60, 32, 32, 3), dtype=np.uint8)
    content = clip(tmp_path / f"whole{suffix}", list(map(Image.fromarray, noise))).read_bytes()
    with pytest.raises(InputError, match="half is damaged"):
        Picture(content[: len(content) // 2], "half").require_readable()


def test_clips_past_the_limits_are_refused(tmp_path):
    with pytest.raises(InputError, match="over 10 minutes"):
        levels_of(clip(tmp_path / "film.webm", greys([0, 1, 2]), seconds=400))
    with pytest.raises(InputError, match="larger than 4K"):
        levels_of(clip(tmp_path / "huge.avi", greys([0], (4096, 2400))))


def test_sound_alone_and_playlists_are_refused(tmp_path):
    sound = io.BytesIO()
    with av.open(sound, "w", "mp4") as container:
        stream = container.add_stream("aac", rate=8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 1024), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux(stream.encode(silence) + stream.encode())
    with pytest.raises(InputError, match="holds no video"):
        Picture(sound.getvalue()).require_readable()
    playlist = f"ffconcat version 1.0\nfile '{clip(tmp_path / 'other.mp4', greys([0]))}'\n"
    with pytest.raises(InputError, match="isn't a picture"):
        Picture(playlist.encode(), "list.mp4").require_readable()


def test_a_still_clip_is_seen_as_its_picture(scorer, tmp_path):
    path = clip(tmp_path / "cat.mp4", photos(CAT) * 5)
    still, moving = scorer.model.encoder.views([Picture.read(CAT), Picture.read(path)])
    assert torch.cosine_similarity(still, moving).min() > 0.9


def test_a_clip_serves_as_a_prompt_directly_and_through_the_queue(tmp_path, start_service):
    (folder := tmp_path / "clips").mkdir()
    clip(folder / "Both.MP4", photos(CAT, COFFEE, COFFEE, CAT))
    clip(folder / "cat.gif", greys([0], (224, 224)) + photos(CAT), seconds=[0.1, 3])
    rows = [("both", text) for text in ABOUT] + [("cat", "A dog is looking at the camera.")]
    responses = write_csv(tmp_path / "clips.csv", [(n, *row) for n, row in enumerate(rows)])
    results = records(pictomark("score", responses, "--pictures", folder).stdout)
    assert min(each["relevance"] for each in results[:2]) > 0.45  # Each fits half of it.
    assert results[2]["decision"] == "off_topic"
    assert [word["suggestions"][0] for word in results[3]["suspect_words"]] == ["cat"]
    start_service()
    pictomark("submit", responses, "--pictures", folder, "--exam", "film", "--wait")
    assert records(pictomark("results", "--exam", "film").stdout) == nearly(results)


def test_a_worker_without_the_extra_names_it_and_scores_the_rest(
    embedded_desk, tmp_path, monkeypatch
):
    desk, pictures = embedded_desk, {"clip": Picture.read(clip(tmp_path / "new.webm", greys([7])))}
    desk.submit([entry("moving", prompt="clip"), entry("still")], pictures=PICTURES | pictures)
    monkeypatch.setitem(sys.modules, "av", None)
    desk.loop.work()
    assert "pip install '.[video]'" in read_status(desk.database).failures[0].reason
    assert desk.decisions() == {"still": "on_topic"}

"""One GPU's rates, from the repository alone. The peer has random weights: this is timing only."""

import math
import sys
from functools import partial
from statistics import fmean, median
from unittest.mock import patch

import torch
from torch import Tensor

from benchmarks.made_up import made_up_answers
from benchmarks.offline import demo_pictures, open_offline, random_text_weights
from benchmarks.peer import Peer, seconds
from pictomark.encoders.batching import length_sorted_batches
from pictomark.encoders.devices import token_budget
from pictomark.encoders.siglip import Siglip
from pictomark.encoders.text import words_of
from pictomark.scoring.results import Response
from pictomark.scoring.scorer import Scorer

RESPONSES, RUNS = 100_000, 5


def model_stage_seconds(scorer: Scorer, responses: list[Response], views: Tensor) -> float:
    """As for the peer: from padded ids on the host, to the networks' findings, back on the host."""
    reader, inspector, device = scorer.model.relevance, scorer.model.inspector, scorer.model.device
    assert inspector
    rows = torch.tensor([list(demo_pictures()).index(each.prompt_id) for each in responses])
    coded = [inspector.codes(words_of(each.text)) for each in responses]
    batches = list(length_sorted_batches(coded, token_budget(device)))
    pairs = [torch.stack([torch.arange(len(some)), rows[some]], dim=1) for some, _ in batches]
    least = scorer.calibration.suspicion_at(scorer.calibration.word_threshold)

    @torch.no_grad()
    def run() -> None:
        for (_, codes), its_pairs in zip(batches, pairs, strict=True):
            texts, pictures = reader.prepare(reader.encode(codes.to(device).abs())), its_pairs[:, 1]
            reader.scores(
                texts, torch.arange(len(codes), device=device), pictures.to(device), views
            ).cpu()
            inspector.inspect(codes, its_pairs, views, least, least)

    return median(seconds(run) for _ in range(RUNS))


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("There is no CUDA device here.")
    pictures, responses = (
        demo_pictures(),
        [each for each in made_up_answers(RESPONSES) if each.text],
    )
    with patch("pictomark.scoring.model.open_encoder", open_offline):
        alone, both = Scorer.load(second_reader=False), Scorer.load()
    encoder, device = alone.model.encoder, alone.model.device
    assert isinstance(encoder, Siglip)
    peer = Peer(random_text_weights(), device).rate(
        encoder.tokens([r.text for r in responses[:4_096]])
    )
    words = fmean(len(words_of(each.text)) for each in responses)
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}; {words:.1f} words each\n")
    print(f"| stage | responses a second | ratio |\n| the peer, in bfloat16 | {peer:,.0f} | 1 |")

    def report(name: str, taken: float) -> None:
        print(
            f"| {name} | {len(responses) / taken:,.0f} | {len(responses) / taken / peer:.2f} |",
            flush=True,
        )

    views = encoder.views(list(pictures.values())).to(device)
    report("our model stage", model_stage_seconds(alone, responses, views))
    for name, scorer in ("`Scorer`, first reader alone", alone), ("`Scorer`, defaults", both):
        doubted = fmean(
            each.read_twice for each in scorer.score_responses(responses[:5_000], pictures)
        )
        count = partial(math.fsum, (1 for _ in scorer.score_responses(responses, pictures)))
        report(name + f" ({doubted:.1%} read twice)" * bool(doubted), seconds(count))
    print(
        f"\nPeak GPU memory, the peer's included: {torch.cuda.max_memory_allocated() / 1e9:.1f} GB"
    )


if __name__ == "__main__":
    main()

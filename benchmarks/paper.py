"""The table of Rei (2017): train his four variants on Flickr8k, and measure each."""

from pathlib import Path

from benchmarks.sets import ON_TOPIC, paper_arguments
from pictomark.calibration.measures import Measures, paired_measures
from pictomark.encoders.devices import best_device
from pictomark.evaluate.answer_sets import AnswerSet
from pictomark.formats.responses import read_responses
from pictomark.formats.training_data import Material
from pictomark.relevance.variants import Variant
from pictomark.scoring.model import Model
from pictomark.settings import ScoringSettings
from pictomark.train.networks import TrainingJob, make_paper_variant

ROWS = {
    Variant.COSINE: "LSTM-COS",
    Variant.GATING: "+ gating",
    Variant.CROSS_ENTROPY: "+ cross-entropy",
    Variant.DROPOUT: "+ dropout",
}
# A sample of the other pictures is enough for means and accuracy.
PAIRS = 500_000


def measure(model: Model, data: Path, name: str) -> Measures:
    file, where = ON_TOPIC[name]
    answers = AnswerSet(
        model, read_responses(data / file, where), (data / file).parent / "pictures"
    )
    return paired_measures(answers.own(), answers.other(most_pairs=PAIRS))


def main() -> None:
    arguments = paper_arguments(__doc__)
    data, encoder = arguments.data, arguments.encoder
    material = Material(data / "flickr8k/captions.csv", data / "flickr8k/pictures")
    print("| | SAILS: ACC | AP | P@50 | Flickr8k test: POS | NEG | ACC |")
    for variant, title in ROWS.items():
        folder = arguments.out / encoder.removeprefix("timm/") / variant
        settings = ScoringSettings.resolve(model=folder)
        if not (folder / "relevance.json").exists():
            job = TrainingJob(settings, material, folder)
            make_paper_variant(job, variant, encoder, arguments.encoder_weights)
        model = Model(settings, best_device())
        learners, captions = measure(model, data, "SAILS"), measure(model, data, "Flickr8k test")
        cells = (
            *(100 * share for share in learners[:3]),
            *(captions.positive, captions.negative, 100 * captions.accuracy),
        )
        print(f"| {title} | " + " | ".join(f"{cell:.1f}" for cell in cells) + " |", flush=True)


if __name__ == "__main__":
    main()

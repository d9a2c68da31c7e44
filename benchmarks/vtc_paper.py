"""Tables 1 to 3 of Mazaheri and Shah (2018): train their variants on Flickr8k, and measure each."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean

import torch

from benchmarks.sets import ON_TOPIC, WRONG_WORDS, paper_arguments, print_row
from benchmarks.vtc_measures import PaperMeasures, measure
from pictomark.encoders.devices import best_device
from pictomark.encoders.imagenet import PART, store_encoder
from pictomark.encoders.lexicon import Lexicon
from pictomark.encoders.siglip import Siglip
from pictomark.encoders.storage import has_part
from pictomark.encoders.text import words_of
from pictomark.encoders.training.corpus import Corpus
from pictomark.formats.picture_folder import encode_pictures
from pictomark.formats.responses import read_responses
from pictomark.formats.training_data import Material
from pictomark.formats.wrong_words import Falsified, read_wrong_words
from pictomark.settings import SHIPPED_MODEL, ScoringSettings
from pictomark.train.networks import TrainingJob, paper_vtc_steps
from pictomark.train.swapping import falsify
from pictomark.vtc.learners import load_vtc
from pictomark.vtc.model import VtcNetwork
from pictomark.vtc.training.datasets import PaperDataset
from pictomark.vtc.training.recipes import train_vtc
from pictomark.vtc.variants import VTC_SETTINGS, SwapMethod, VtcSettings, VtcVariant

SIGLIP, IMAGENET = "SigLIP 2", "ImageNet"
DETECTORS = list(VtcVariant)[:8]
CORRECTORS = (
    (VtcVariant.VANILLA, (SIGLIP,)),
    (VtcVariant.TEXT, (SIGLIP,)),
    (VtcVariant.TWO_STAGE, (SIGLIP,)),
    (VtcVariant.GATED_BIAS, (SIGLIP,)),
    (VtcVariant.GATED_BIAS, (IMAGENET,)),
    (VtcVariant.GATED_BIAS, (SIGLIP, IMAGENET)),
)
WITH_SEVERAL = (VtcVariant.VANILLA, VtcVariant.TEXT, VtcVariant.GATED_BIAS)


class Experiments:
    def __init__(self, data: Path, out: Path) -> None:
        captions, where = ON_TOPIC["Flickr8k test"]
        self._material = Material(data / captions, data / "flickr8k/pictures")
        self._job = TrainingJob(ScoringSettings.resolve(), self._material, out)
        self.captions = read_responses(data / captions, where)
        self._features = cache(self._read_features)

    def measure(
        self, variant: VtcVariant, rows: list[Falsified], features: tuple[str, ...] = (SIGLIP,)
    ) -> PaperMeasures:
        corpora, numbers, views = zip(*map(self._features, features), strict=True)
        corpus = replace(corpora[0], views=torch.cat([each.views for each in corpora], dim=-1))
        lexicon = Lexicon.load(SHIPPED_MODEL)
        # The paper's network needs only the features' size.
        lexicon = replace(lexicon, basis=torch.zeros(len(lexicon.basis), corpus.views.shape[-1]))
        job = replace(self._job, folder=self._job.folder / ", ".join([variant, *features]))
        if not has_part(job.folder, VtcNetwork.name):
            run = job.run(corpus, paper_vtc_steps(corpus), variant)
            lessons = PaperDataset(corpus, lexicon, run.seed)
            job.finish(train_vtc(VTC_SETTINGS[variant], lessons, run, best_device()), run)
        owners = [numbers[0][each.response.prompt_id] for each in rows]
        return measure(load_vtc(job.folder, lexicon), rows, torch.cat(views, -1)[owners])

    def _read_features(self, name: str) -> tuple[Corpus, dict[str, int], torch.Tensor]:
        """The training corpus, and the test photos' rows and vectors."""
        encoder, corpus = self._job.read(Siglip.name if name == SIGLIP else name, self._job.folder)
        encode = partial(encoder.training_views, regions=False)
        return corpus, *encode_pictures(self._material.pictures, self.captions, encode)


def main() -> None:
    arguments = paper_arguments(__doc__)
    if not has_part(arguments.out, PART):
        store_encoder(arguments.encoder, arguments.encoder_weights, arguments.out)
    experiments = Experiments(arguments.data, arguments.out)
    rows = read_wrong_words(arguments.data / WRONG_WORDS["Flickr8k test"][0], {})
    rows = [each for each in rows if len(each.wrong_words()) == 1]

    print("| Table 1 | detected |")
    by_chance = fmean(1 / len(words_of(each.true_text)) for each in rows)
    print_row("random", by_chance)
    for variant in DETECTORS:
        print_row(variant, experiments.measure(variant, rows).detected_words)

    print("\n| Table 2 | corrected | MAP |")
    print(f"| random | {100 * by_chance / VtcSettings.known_words:.3f} | |")
    for variant, features in CORRECTORS:
        found = experiments.measure(variant, rows, features)
        name = f"{variant}, {' + '.join(features)}"
        print_row(name.removesuffix(f", {SIGLIP}"), found.corrected_words, found.words_map)

    sets = {str(k): falsify(experiments.captions, SwapMethod.NATURAL, k, k) for k in (1, 2, 3, 4)}
    sets["all"] = [each for rows in sets.values() for each in rows]
    print(f"\n| Table 3 | {' | '.join(PaperMeasures._fields)} |")
    for variant in WITH_SEVERAL:
        for k, rows in sets.items():
            print_row(f"{variant}, k = {k}, {len(rows)} texts", *experiments.measure(variant, rows))


if __name__ == "__main__":
    main()

"""The `event_pronoun_coref` pipe."""

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from torch import Tensor

from ...annotations.extensions import register_events
from ...annotations.words import Words
from ...models.shim import Spec
from ...nn.events.batch import Targets
from ...nn.events.network import Reading
from ..base import GetExamples, HeadedPipe
from . import soft
from .annotate import Cuts, annotate
from .decode import Prediction, decode
from .gold import Gold
from .inputs import make_text
from .targets import collate, gold_targets
from .tuning import tune_cuts


class EventCoref(HeadedPipe):
    """Finds event triggers and pronouns, and links each to an earlier mention of its event."""

    bundle_name = "events"

    def __init__(self, *args: Any, **settings: Any) -> None:
        super().__init__(*args, **settings)
        register_events()

    @property
    def cuts(self) -> Cuts:
        return Cuts(self.threshold, **self.cfg.get("cuts", {}))

    def initialize(
        self,
        get_examples: GetExamples,
        *,
        nlp: Language | None = None,
        start_from: str | None = None,
    ) -> None:
        """`start_from` is "bundled" or "scratch"; by default, the former if the model allows."""
        self.initialize_with(get_examples, start_from)

    def survey(self, examples: Iterable[Example], **settings: Any) -> tuple[dict[str, Any], Spec]:
        for eg in examples:
            gold = Gold(self.read(eg.predicted), eg.reference)
            if gold.mentions or gold.clusters or gold.links or soft.KEY in eg.reference.user_data:
                return {}, {}
        raise self.no_gold_error("event_mentions, event_clusters or event_pronouns")

    def make_targets(self, words: Words, reference: Doc) -> Targets | None:
        model = self.head.spec["settings"], self.head.network.search
        if soft.KEY in reference.user_data:
            return soft.soft_targets(words, reference, *model)
        gold = Gold(words, reference)
        return gold_targets(gold, *model) if gold.annotated else None

    def collate(self, targets: Sequence[Targets]) -> Targets:
        return collate(targets)

    def predict_words(
        self, doc: Doc, words: Words, vectors: Tensor, **options: Any
    ) -> Prediction | Reading:
        """With `decoded=False`, the network's own reading: what a teacher labels from."""
        if not len(words):
            return Prediction(words)
        text = self.head.tensors(make_text(words, self.head.spec["settings"]))
        reading = self.head.network.read(vectors, text)
        return (
            decode(self.head.network, reading, words) if options.get("decoded", True) else reading
        )

    def set_annotations(self, docs: Iterable[Doc], predictions: Iterable[Prediction]) -> None:
        register_events()  # an unpickled pipe never ran its constructor
        cuts = self.cuts
        for doc, prediction in zip(docs, predictions):
            annotate(doc, prediction, cuts)

    def tune(self, examples: Sequence[Example]) -> None:
        if not self.cfg.get("trained", True):
            return
        predictions = self.predict([eg.predicted for eg in examples])
        saved = self.cuts._replace(pronoun=self.cfg["threshold"])
        cuts = tune_cuts(examples, predictions, saved)._asdict()
        self.cfg.update(threshold=cuts.pop("pronoun"), cuts=cuts)

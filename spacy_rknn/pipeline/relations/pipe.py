"""The relation pipe."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, fields
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import logger
from thinc.api import Optimizer
from torch import Tensor

from ...annotations import store
from ...annotations.extensions import register_relations
from ...annotations.records import EntityRecord, Graph
from ...annotations.words import Words
from ...errors import RknnError
from ...models.headed import HeadedModel
from ...models.shim import Spec
from ...nn.relations.inputs import Targets
from ...scoring.relations import best_threshold
from ..base import GetExamples, HeadedPipe
from .decoding import find_entities, find_facts
from .labels import LabelSet, read_gold, survey_labels
from .mentions import check_source
from .targets import TaughtDoc, collate, teach

CANDIDATE_THRESHOLD = 0.01  # how far down AUC and tuning look
_SMALLEST_WINDOW = 32
_LABEL_WEIGHTS = ("classifier.output.weight", "classifier.output.bias", "classifier.noticed")
_TYPE_WEIGHTS = ("tagger.kind.weight", "tagger.kind.bias")


class RelationExtractor(HeadedPipe):
    """Finds entities, groups their mentions, and scores the relations between them."""

    bundle_name = "relations"

    def __init__(
        self,
        nlp: Language,
        model: HeadedModel,
        name: str,
        *,
        mentions: str,
        threshold: float | None,
        extension: str,
        window: int,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        super().__init__(nlp, model, name, threshold=threshold, scorer=scorer)
        check_source(mentions)
        if window < _SMALLEST_WINDOW:
            raise RknnError(f"window must be {_SMALLEST_WINDOW} words or more, not {window}.")
        register_relations(extension)
        self.mentions, self.extension, self.window = mentions, extension, window

    @property
    def label_data(self) -> dict[str, Any]:
        """What `spacy init labels` saves, and `initialize` takes as `labels`."""
        return asdict(_label_set(self._described()))

    def initialize(
        self,
        get_examples: GetExamples,
        *,
        nlp: Language | None = None,
        start_from: str | None = None,
        labels: dict[str, Any] | None = None,
    ) -> None:
        """Take the labels from the corpus, or from `labels`, which saves reading it all.

        start_from: "bundled" or "scratch"; by default the bundled weights where they fit.
        """
        self.initialize_with(get_examples, start_from, labels=labels)

    def survey(self, examples: Iterable[Example], **settings: Any) -> tuple[dict[str, Any], Spec]:
        if settings["labels"] is None:
            found, misaligned = survey_labels(examples, self.extension)
            if misaligned:
                logger.warning(
                    "%s: %d gold mentions start or end inside a token; each takes the whole token.",
                    self.name,
                    misaligned,
                )
        else:
            annotated = any(read_gold(eg.reference, self.extension) for eg in examples)
            found = _label_set(settings["labels"] if annotated else {})
        if not found.labels:
            raise self.no_gold_error("gold relations")
        sizes = {
            "n_types": len(found.types),
            "undirected": [label in found.undirected for label in found.labels],
            "reflexive": [label in found.reflexive for label in found.labels],
        }
        return asdict(found), sizes

    def adapt(self, state: dict[str, Tensor], bundled_cfg: dict[str, Any]) -> dict[str, Tensor]:
        """The label and type layers are new, but for the rows of names that both models have."""
        fresh, new, old = self.head.state(), _label_set(self.cfg), _label_set(bundled_cfg)
        for keys, ours, theirs in (
            (_LABEL_WEIGHTS, new.labels, old.labels),
            (_TYPE_WEIGHTS, new.types, old.types),
            (["types.weight"], ["<unknown>", *new.types], ["<unknown>", *old.types]),
        ):
            for key in keys:
                for row, name in enumerate(ours):
                    if name in theirs:
                        fresh[key][row] = state[key][theirs.index(name)]
                state[key] = fresh[key]
        if not new.has_evidence:
            del state["evidence.output.weight"]
        return state

    def make_targets(self, words: Words, reference: Doc) -> TaughtDoc | None:
        gold, flat = read_gold(reference, self.extension), self.head.network.settings.flat
        return gold and teach(words, reference, *gold, _label_set(self.cfg), self.window, flat)

    def finish_update(self, sgd: Optimizer) -> None:
        self.cfg["threshold"] = 0.5  # the tuned one belonged to the weights before this step
        super().finish_update(sgd)

    def collate(self, targets: Sequence[TaughtDoc]) -> Targets:
        return collate(targets)

    def predict_words(self, doc: Doc, words: Words, vectors: Tensor, **options: Any) -> Graph:
        labels, threshold = _label_set(self.cfg), options.get("threshold", self.threshold)
        entities = _assigned_entities(doc) or find_entities(
            self.head, labels, doc, words, vectors, self.mentions
        )
        facts = find_facts(self.head, labels, words, vectors, entities, threshold, self.window)
        return Graph(entities, facts)

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[Graph]) -> None:
        register_relations(self.extension)  # an unpickled pipe never ran its constructor
        for doc, graph in zip(docs, scores):
            if not _assigned_entities(doc):
                store.ENTITIES.write(doc, graph.entities, predicted=True)
            store.graph_layer(self.extension).write(doc, graph, predicted=True)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """AUC needs the facts below the threshold, which the Docs do not keep."""
        if self.scorer is None:
            return {}
        examples = [eg for eg in examples if read_gold(eg.reference, self.extension)]
        candidates = self._candidates(kwargs.get("progress", iter)(examples))
        given = {**kwargs, "extension": self.extension, "candidates": candidates}
        return self.scorer(examples, **given)

    def tune(self, examples: Sequence[Example]) -> None:
        examples = [eg for eg in examples if read_gold(eg.reference, self.extension)]
        best = best_threshold(examples, self._candidates(examples), extension=self.extension)
        if best is not None:
            self.cfg["threshold"] = best

    def _candidates(self, examples: Iterable[Example]) -> list[Graph]:
        return self.predict((eg.predicted for eg in examples), threshold=CANDIDATE_THRESHOLD)


def _label_set(cfg: dict[str, Any]) -> LabelSet:
    return LabelSet(**{f.name: cfg[f.name] for f in fields(LabelSet) if f.name in cfg})


def _assigned_entities(doc: Doc) -> tuple[EntityRecord, ...] | None:
    return None if store.ENTITIES.is_predicted(doc) else store.ENTITIES.read(doc)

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
from ...scoring.calibration import Calibration
from ...scoring.relations import best_threshold, fit_calibration
from ..base import GetExamples, HeadedPipe
from .decoding import find_entities, find_facts, rescore
from .labels import LabelSet, read_gold, survey_labels
from .mentions import check_source
from .targets import TaughtDoc, collate, teach

CANDIDATE_THRESHOLD = 0.01  # how far down AUC and tuning look
_MARGIN = 0.999  # so that rounding loses no fact that lies on the threshold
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
        # What was tuned belonged to the weights before this step.
        self.cfg.update(threshold=0.5, calibration={})
        super().finish_update(sgd)

    def collate(self, targets: Sequence[TaughtDoc]) -> Targets:
        return collate(targets)

    def predict_words(self, doc: Doc, words: Words, vectors: Tensor, **options: Any) -> Graph:
        """Options: a `threshold`, and `detect` to find the entities even if they are assigned."""
        labels, threshold = _label_set(self.cfg), options.get("threshold", self.threshold)
        entities = None if options.get("detect") else _assigned_entities(doc)
        origin = self._origin(bool(entities))
        certainty = [1.0] * len(entities or ())
        if not entities:
            entities, certainty = find_entities(
                self.head, labels, doc, words, vectors, self.mentions
            )
        calibration = Calibration(*self.cfg.get("calibration", {}).get(origin, ()))
        lowest = float(calibration.inverse()(threshold)) * _MARGIN if threshold else 0.0
        facts = find_facts(self.head, labels, words, vectors, entities, lowest, self.window)
        return Graph(entities, rescore(facts, certainty, calibration, threshold))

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
        if not examples:
            return
        self.cfg["calibration"] = {}
        origin = self._origin(any(_assigned_entities(eg.predicted) for eg in examples))
        candidates = {origin: self._candidates(examples)}
        if self._origin(False) != origin:  # the pipeline will also meet raw text
            candidates[self._origin(False)] = self._candidates(examples, detect=True)
        fitted = {
            key: fit_calibration(examples, graphs, extension=self.extension)
            for key, graphs in candidates.items()
        }
        self.cfg["calibration"] = {key: list(line) for key, line in fitted.items()}
        # One threshold serves given entities and raw text, so it is chosen on both.
        calibrated = [
            graph._replace(facts=rescore(graph.facts, [1.0] * len(graph.entities), fitted[key], 0))
            for key, graphs in candidates.items()
            for graph in graphs
        ]
        best = best_threshold(examples * len(candidates), calibrated, extension=self.extension)
        if best is not None:
            self.cfg["threshold"] = best

    def _origin(self, assigned: bool) -> str:
        """Entities that the model detects can be wrong, so their facts are calibrated apart."""
        return "detected" if self.mentions == "model" and not assigned else "given"

    def _candidates(self, examples: Iterable[Example], detect: bool = False) -> list[Graph]:
        docs = (eg.predicted for eg in examples)
        return self.predict(docs, threshold=CANDIDATE_THRESHOLD, detect=detect)


def _label_set(cfg: dict[str, Any]) -> LabelSet:
    return LabelSet(**{f.name: cfg[f.name] for f in fields(LabelSet) if f.name in cfg})


def _assigned_entities(doc: Doc) -> tuple[EntityRecord, ...] | None:
    return None if store.ENTITIES.is_predicted(doc) else store.ENTITIES.read(doc)

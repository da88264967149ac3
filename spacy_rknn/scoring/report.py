"""Running a whole pipeline over a corpus and collecting its scores."""

from collections.abc import Callable, Iterable, Sequence, Set
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations import store
from .facts import NamedTriple, gold_layer
from .pronouns import bootstrap_interval, pronoun_counts
from .relations import calibration_curve

BATCH_SIZE = 32
_EVENT_LAYERS: tuple[store.Layer[Any], ...] = (
    store.EVENT_MENTIONS,
    store.EVENT_CLUSTERS,
    store.EVENT_PRONOUNS,
)


class Component(NamedTuple):
    """A pipe to score. `extension` names its relations, and is None if it finds events."""

    name: str
    extension: str | None

    def coverages(self, reference: Doc) -> list[bool]:
        """For each record that this pipe can be scored on, whether it is complete."""
        layers = [gold_layer(reference, self.extension)] if self.extension else _EVENT_LAYERS
        found = filter(None, (layer.coverage(reference) for layer in layers))
        return [coverage.complete for coverage in found if coverage.complete or self.extension]


def find_components(nlp: Language) -> list[Component]:
    """The pipes whose factories declare relation or event scores."""
    components = []
    for name in nlp.pipe_names:
        keys = set(nlp.get_pipe_meta(name).scores)
        if keys & {"rel_f", "rel_auc"}:
            components.append(
                Component(name, nlp.get_pipe_config(name).get("extension", "relations"))
            )
        elif keys & {"event_pronoun_f", "event_conll_f"}:
            components.append(Component(name, None))
    return components


def score_pipeline(
    nlp: Language,
    examples: Sequence[Example],
    components: Sequence[Component],
    seen: dict[str, Set[NamedTriple]],
    progress: Callable[[Sequence[Example]], Iterable[Example]] = iter,
) -> dict[str, dict[str, Any]]:
    """Annotate the examples' predicted Docs, and return each component's scores by its name.

    seen: the training data's facts, by component.
    """
    idle = [c.name for c in find_components(nlp) if c not in components]
    docs = nlp.pipe((eg.predicted for eg in examples), batch_size=BATCH_SIZE, disable=idle)
    examples = [Example(doc, eg.reference) for eg, doc in zip(progress(examples), docs)]
    return {c.name: _score(nlp, c, examples, seen.get(c.name)) for c in components}


def _score(
    nlp: Language, component: Component, examples: Sequence[Example], seen: Set[NamedTriple] | None
) -> dict[str, Any]:
    pipe: Any = nlp.get_pipe(component.name)
    scores = pipe.score(examples, seen=seen)
    if component.extension:
        curve = calibration_curve(examples, extension=component.extension)
        return {**scores, "rel_calibration": [part._asdict() for part in curve]}
    counts = pronoun_counts(examples)
    return {
        **scores,
        "event_pronoun_f_interval": bootstrap_interval([c.resolution for c in counts]),
        "event_pronoun_detection_f_interval": bootstrap_interval([c.detection for c in counts]),
    }

"""Running a whole pipeline over a corpus and collecting its scores."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import partial
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations import store
from .facts import NamedTriple, gold_layer
from .pronouns import bootstrap_interval, pronoun_counts
from .relations import calibration_curve

BATCH_SIZE = 32


class Component(NamedTuple):
    """A pipe to score. `extension` names its relations, and is None if it finds events."""

    name: str
    extension: str | None

    def coverages(self, reference: Doc) -> list[bool]:
        """For each record that this pipe can be scored on, whether it is complete."""
        layers = [gold_layer(reference, self.extension)] if self.extension else store.EVENT_LAYERS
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
    seen: Mapping[str, Set[NamedTriple]],
    progress: Callable[..., Iterable[Any]],
) -> dict[str, dict[str, Any]]:
    """Annotate the examples' predicted Docs, and return each component's scores by its name.

    seen: the training data's facts, by component.
    progress: like `tqdm`. A pipe that reads the Docs again to score them is offered it too.
    """
    idle = [c.name for c in find_components(nlp) if c not in components]
    docs = nlp.pipe((eg.predicted for eg in examples), batch_size=BATCH_SIZE, disable=idle)
    pairs = zip(progress(examples, desc="Annotating"), docs)
    examples = [Example(doc, eg.reference) for eg, doc in pairs]
    results = {}
    for name, extension in components:
        pipe: Any = nlp.get_pipe(name)
        scores = pipe.score(
            examples, seen=seen.get(name), progress=partial(progress, desc="Scoring")
        )
        results[name] = scores | (
            _curve(examples, extension) if extension else _intervals(examples)
        )
    return results


def _curve(examples: Sequence[Example], extension: str) -> dict[str, Any]:
    curve = calibration_curve(examples, extension=extension)
    return {"rel_calibration": [part._asdict() for part in curve]}


def _intervals(examples: Sequence[Example]) -> dict[str, Any]:
    counts = pronoun_counts(examples)
    return {
        "event_pronoun_f_interval": bootstrap_interval([c.resolution for c in counts]),
        "event_pronoun_detection_f_interval": bootstrap_interval([c.detection for c in counts]),
    }

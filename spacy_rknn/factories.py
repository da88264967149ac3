"""The component factories.

spaCy imports this module whenever it makes any pipeline, so the pipes are imported only when one
is built.
"""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from thinc.api import Model


@Language.factory(
    "rknn_relations",
    assigns=["doc._.relations", "doc._.entity_clusters"],
    default_config={
        "mentions": "model",
        "threshold": None,
        "extension": "relations",
        "window": 512,
        "scorer": {"@scorers": "spacy-rknn.relation_scorer.v1"},
        "model": {
            "@architectures": "spacy-rknn.RKNN.v1",
            "tok2vec": {"@architectures": "spacy-rknn.Encoder.v1", "name": "bundled:relations"},
        },
    },
    default_score_weights={"rel_auc": 1.0, "rel_f": 0.0, "rel_p": 0.0, "rel_r": 0.0},
)
def make_relations(
    nlp: Language,
    name: str,
    model: Model,
    mentions: str,
    threshold: float | None,
    extension: str,
    window: int,
    scorer: Callable | None,
) -> Any:
    from .pipeline.relations.pipe import RelationExtractor

    return RelationExtractor(
        nlp,
        model,
        name,
        mentions=mentions,
        threshold=threshold,
        extension=extension,
        window=window,
        scorer=scorer,
    )


@Language.factory(
    "event_pronoun_coref",
    assigns=["doc._.event_mentions", "doc._.event_clusters", "doc._.event_pronouns", "doc.spans"],
    default_config={
        "threshold": None,
        "scorer": {"@scorers": "spacy-rknn.event_scorer.v1"},
        "model": {
            "@architectures": "spacy-rknn.EventCoref.v1",
            "tok2vec": {
                "@architectures": "spacy-rknn.Encoder.v1",
                "name": "bundled:events",
                "window": 384,
                "overlap": 128,
            },
        },
    },
    default_score_weights={
        "event_pronoun_f": 0.3,
        "event_pronoun_detection_f": 0.2,
        "event_trigger_f": 0.3,
        "event_conll_f": 0.2,
        "event_clause_f": 0.0,
    },
)
def make_events(
    nlp: Language, name: str, model: Model, threshold: float | None, scorer: Callable | None
) -> Any:
    from .pipeline.events.pipe import EventCoref

    return EventCoref(nlp, model, name, threshold=threshold, scorer=scorer)

"""The fields of a JSON record. `record.schema.json` is this module's output."""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StrictBool, StrictInt

Index = Annotated[int, Field(strict=True, ge=0)]
Score = Annotated[float, Field(strict=True, ge=0, le=1, description="A probability.")]
Range = tuple[Index, Index]
Layer = Literal["entities", "relations", "event_mentions", "event_clusters", "event_pronouns"]


class Span(BaseModel):
    """Characters (Unicode code points) of the record's text, from 0, with the end exclusive."""

    start: Index
    end: Index
    text: str | None = Field(default=None, description="Those characters.")


class Mention(Span):
    """One place where the text names an entity."""

    label: str | None = Field(default=None, description="By default, the entity's.")


class Entity(BaseModel):
    """One thing, and every place where the text names it."""

    i: Index | None = Field(default=None, description="Its place in the list.")
    text: str | None = Field(
        default=None, description="Its best name; by default, the longest mention."
    )
    label: str | None = Field(
        default=None, description="By default, the commonest among its mentions."
    )
    kb_id: str | None = Field(default=None, description="Its id in a knowledge base.")
    mentions: list[Mention] = Field(min_length=1)


class Relation(BaseModel):
    """A fact that joins two entities."""

    head: Index = Field(description="A place in `entities`.")
    head_text: str | None = Field(default=None, description="That entity's name.")
    label: str = Field(min_length=1)
    tail: Index = Field(description="A place in `entities`.")
    tail_text: str | None = Field(default=None, description="That entity's name.")
    directed: StrictBool = True
    score: Score = 1.0
    evidence: list[Span] = Field(default=[], description="The sentences that support it, if known.")


class EventMention(Span):
    """An event's trigger, or an event pronoun."""

    label: str = ""
    extent: Span | None = Field(
        default=None, description="The whole phrase, where a corpus marks it."
    )


class EventPronoun(BaseModel):
    """An it, this or that, the trigger of the event that it means, and that event's words."""

    pronoun: Span
    antecedent: Span
    clause: Span
    score: Score = 1.0


class Annotation(BaseModel):
    """Where one field's content came from, and how much it covers."""

    predicted: StrictBool = Field(
        default=False, description="By a model; otherwise it was assigned."
    )
    complete: StrictBool = Field(default=True, description="Whether what is absent does not hold.")
    regions: list[Range] | None = Field(
        default=None, description="What was annotated; null for all."
    )


class Document(BaseModel, title="spacy-rknn record"):
    """One document. Null or absent means never annotated, and an empty list means none found."""

    version: Literal[1] = 1
    id: str | StrictInt | None = None
    lang: str | None = Field(default=None, description="spaCy's code for the language.")
    text: str
    entities: list[Entity] | None = None
    relations: list[Relation] | None = None
    entity_clusters: list[Entity] | None = Field(
        default=None,
        description="Only present if the Doc's entities are not those of its relations.",
    )
    event_mentions: list[EventMention] | None = None
    event_clusters: list[Annotated[list[Span], Field(min_length=2)]] | None = None
    event_pronouns: list[EventPronoun] | None = None
    sentences: list[Range] | None = Field(
        default=None, description="Present if the Doc has sentences."
    )
    annotation: dict[Layer, Annotation] = {}


def json_schema() -> dict[str, Any]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | Document.model_json_schema()


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=2))

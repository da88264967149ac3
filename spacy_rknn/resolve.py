"""A Doc's text with the events behind its pronouns spelled out."""

from string import Formatter
from typing import Literal, NamedTuple, overload

from spacy.tokens import Doc

from .annotations import store
from .annotations.records import Offsets
from .errors import RknnError

TEMPLATE = "{pronoun} [{clause}]"
MIN_SCORE = 0.75
_FIELDS = ("pronoun", "antecedent", "clause")


class Rewrite(NamedTuple):
    """Character ranges, ends exclusive. `replacement` is in the new text, the others in the old."""

    pronoun: Offsets
    replacement: Offsets
    antecedent: Offsets
    clause: Offsets
    score: float


class ResolvedText(NamedTuple):
    text: str
    rewrites: list[Rewrite]


@overload
def resolve_text(
    doc: Doc, template: str = ..., *, min_score: float = ..., offsets: Literal[False] = ...
) -> str: ...
@overload
def resolve_text(
    doc: Doc, template: str = ..., *, min_score: float = ..., offsets: Literal[True]
) -> ResolvedText: ...
def resolve_text(
    doc: Doc, template: str = TEMPLATE, *, min_score: float = MIN_SCORE, offsets: bool = False
) -> str | ResolvedText:
    """The text, with `template` in place of each event pronoun that scores `min_score` or more.

    The template may use {pronoun}, {antecedent} and {clause}. Every other character stays. With
    `offsets`, the result also says where each rewrite lies in both texts.
    """
    _check(doc, template, min_score)
    links = store.EVENT_PRONOUNS.read(doc)
    if links is None:
        raise RknnError(
            "This Doc has no event_pronouns to resolve. Run it through a pipeline with "
            'nlp.add_pipe("event_pronoun_coref") first.'
        )
    text, parts, rewrites = doc.text, [], []
    done = shift = 0
    for link in sorted(links):
        start, end = link.pronoun
        if link.score < min_score or start < done:
            continue
        words = {name: " ".join(text[slice(*getattr(link, name))].split()) for name in _FIELDS}
        new = template.format(**words)
        parts += [text[done:start], new]
        rewrites.append(Rewrite(link.pronoun, (start + shift, start + shift + len(new)), *link[1:]))
        done, shift = end, shift + len(new) - (end - start)
    resolved = "".join(parts) + text[done:]
    return ResolvedText(resolved, rewrites) if offsets else resolved


def _check(doc: Doc, template: str, min_score: float) -> None:
    if not isinstance(doc, Doc):
        raise RknnError(f"resolve_text takes a Doc, not a {type(doc).__name__}. Pass nlp(text).")
    if not 0 <= min_score <= 1:
        raise RknnError(f"min_score is a probability from 0 to 1, not {min_score}.")
    try:
        for _, name, _, _ in Formatter().parse(template):
            if name is not None and name not in _FIELDS:
                raise ValueError(f"it has no field {{{name}}}")
        template.format(**dict.fromkeys(_FIELDS, ""))
    except (ValueError, LookupError, TypeError) as error:
        raise RknnError(
            f"Cannot use the template {template!r}: {error}. Write it with {{pronoun}}, "
            "{antecedent} and {clause}, and double any other brace."
        ) from error

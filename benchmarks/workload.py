"""The texts, the pipelines and the baseline that the parts share."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import spacy
import srsly
import torch
from spacy.language import Language

from spacy_rknn.formats import read_corpus
from spacy_rknn.formats.docbin import write_docs

from .measure import seconds

RELATIONS, EVENTS = "rknn_relations", "event_pronoun_coref"
BASELINE = "google-bert/bert-base-cased"
WARM_UP = "Ada Byron was born in London in 1815. Her father left England, and this shaped her life."
_BERT_WINDOW = 510


@dataclass
class Workload:
    corpora: Path
    folder: Path  # for scratch files
    quick: bool

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    def articles(self, count: int) -> list[str]:
        """The words of Re-DocRED test, on which nothing was tuned, and then of DocRED train."""
        return self._articles[:count]

    def sentences(self, count: int) -> list[str]:
        return [re.split(r"(?<= \.) ", text)[0] for text in self.articles(count)]

    def long_text(self, tokens: int) -> str:
        words = chain.from_iterable(text.split() for text in self._articles)
        return " ".join(islice(words, tokens))

    def write_texts(self, texts: Sequence[str]) -> Path:
        path = self.folder / "texts.jsonl"
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        return path

    @property
    def annotated(self) -> Path:
        return self.corpora / "redocred/dev_revised.json"

    def write_corpus(self, count: int) -> Path:
        path = self.folder / f"corpus-{count}.spacy"
        write_docs(islice(read_corpus(self.annotated, "docred", incomplete=False), count), path)
        return path

    def baseline_seconds(self, texts: Sequence[str]) -> float:
        """Only the forward passes: fp32, one text at a time, on all threads."""
        tokenizer, model = self._bert
        windows = [
            torch.tensor([[tokenizer.cls_token_id, *part, tokenizer.sep_token_id]])
            for ids in tokenizer(list(texts), add_special_tokens=False, verbose=False).input_ids
            for part in (ids[i : i + _BERT_WINDOW] for i in range(0, len(ids), _BERT_WINDOW))
        ]
        with torch.inference_mode():
            model(windows[0])
            return sum(seconds(lambda ids=ids: model(ids)) for ids in windows)

    @cached_property
    def _articles(self) -> list[str]:
        documents = srsly.read_json(self.corpora / "redocred/test_revised.json")
        documents += srsly.read_gzip_json(self.corpora / "docred/train_annotated.json.gz")
        return [" ".join(chain.from_iterable(document["sents"])) for document in documents]

    @cached_property
    def _bert(self) -> tuple[Any, Any]:
        from transformers import AutoModel, AutoTokenizer, logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        return AutoTokenizer.from_pretrained(BASELINE), AutoModel.from_pretrained(BASELINE).eval()


def load(components: Sequence[str]) -> Language:
    """A new pipeline with its weights loaded, and no word of the timed texts in its caches."""
    nlp = spacy.blank("en")
    for name in components:
        nlp.add_pipe(name)
    nlp(WARM_UP)
    return nlp

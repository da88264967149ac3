"""What both components share: where their weights come from, training steps, and saving."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Self, cast

import numpy as np
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.util import minibatch
from thinc.api import Optimizer, set_dropout_rate, xp2torch
from thinc.types import Floats1d
from torch import Tensor

from ..annotations.words import Words, split_words
from ..errors import RknnError
from ..models import bundle
from ..models.encoder import encoder_source
from ..models.headed import HeadedModel, HeadShim, Lesson
from ..models.shim import Spec
from ..models.threads import spread
from .batches import annotate_stream
from .cache import TargetCache
from .tokens import with_plain_tokens

FORMAT_VERSION = 1
GPU_BATCH = 32
GetExamples = Callable[[], Iterable[Example]]


class HeadedPipe(TrainablePipe):
    """A pipe around a tok2vec and a PyTorch head, with bundled weights.

    A subclass names its `bundle_name` and supplies `survey`, `make_targets`, `collate`,
    `predict_words`, `set_annotations` and `tune`.
    """

    bundle_name: ClassVar[str]

    def __init__(
        self,
        nlp: Language,
        model: HeadedModel,
        name: str,
        *,
        threshold: float | None,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        self.vocab, self.model, self.name, self.scorer = nlp.vocab, model, name, scorer
        self.cfg: dict[str, Any] = {}
        self.threshold = threshold
        self._tokenizer = nlp.tokenizer
        self._cache = TargetCache()

    def survey(self, examples: Iterable[Example], **settings: Any) -> tuple[dict[str, Any], Spec]:
        """The `cfg` (labels and the like) and the head's sizes for a training corpus.

        Raises `no_gold_error` if the corpus has nothing to teach.
        """
        raise NotImplementedError

    def adapt(self, state: dict[str, Tensor], bundled_cfg: dict[str, Any]) -> dict[str, Tensor]:
        """The part of the bundled head's weights that suits the new `cfg`."""
        return state

    def make_targets(self, words: Words, reference: Doc) -> Any:
        """What one document teaches, holding no Doc; None if it is not annotated."""
        raise NotImplementedError

    def collate(self, targets: Sequence[Any]) -> Any:
        """The `targets` argument of the head, whose `vectors` are those documents' words."""
        raise NotImplementedError

    def predict_words(self, doc: Doc, words: Words, vectors: Tensor, **options: Any) -> Any:
        """One Doc's prediction from its (words, width) vectors. There may be no words."""
        raise NotImplementedError

    def tune(self, examples: Sequence[Example]) -> None:
        """Save the thresholds that score best on dev examples, which this pipe has yet to read."""
        raise NotImplementedError

    @property
    def head(self) -> HeadShim:
        return cast(HeadShim, self.model.shims[0])

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self._described().get("labels", ()))

    @property
    def threshold(self) -> float:
        """The lowest score kept: the setting if there is one, else the one saved with the model."""
        saved = self._described().get("threshold", 0.5)
        return saved if self._threshold is None else self._threshold

    @threshold.setter
    def threshold(self, value: float | None) -> None:
        if value is not None and not 0 <= value <= 1:
            raise RknnError(f"{self.name}: threshold is a probability from 0 to 1, not {value}.")
        self._threshold = value

    @property
    def listens(self) -> bool:
        return any("listener" in node.name for node in self.model.walk())

    def read(self, doc: Doc) -> Words:
        """The Doc's words. A listener's vectors are per token, so it takes them as they are."""
        return split_words(doc if self.listens else with_plain_tokens(doc, self._tokenizer))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        return annotate_stream(self, stream, batch_size)

    def predict(self, docs: Iterable[Doc], **options: Any) -> list[Any]:
        """On a CPU each Doc runs alone, so its result cannot depend on its neighbours."""
        self.require_weights()
        if not self.cfg["trained"]:
            raise self._untrained_error()
        if self.head.device.type == "cpu":
            return list(spread(lambda job: job(), (self._job(doc, options) for doc in docs)))
        results = []
        for batch in minibatch(docs, GPU_BATCH):
            readings = [self.read(doc) for doc in batch]
            for doc, words, vectors in zip(batch, readings, self._encode(readings)):
                with self.head.inference():
                    results.append(self.predict_words(doc, words, vectors, **options))
        return results

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        self.require_weights()
        lesson = self._prepare(examples)
        if not any(len(doc) for doc in lesson.docs):
            return losses
        set_dropout_rate(self.model, drop)
        scores, backprop = self.model.begin_update(lesson)
        loss, gradient = self.get_loss(examples, scores)
        backprop(gradient)
        self.cfg["trained"] = True
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        # Also after a batch with no gold for this pipe, as `spacy train` evaluates after its first.
        self.cfg.update(trained=True, steps=self.cfg.get("steps", 0) + 1)
        super().finish_update(sgd)

    def get_loss(self, examples: Iterable[Example], scores: Floats1d) -> tuple[float, Floats1d]:
        """The model's outputs are its tasks' weighted losses, so their gradient is one."""
        return float(self.model.ops.xp.sum(scores)), self.model.ops.xp.ones_like(scores)

    def initialize_with(
        self, get_examples: GetExamples, start_from: str | None, **settings: Any
    ) -> None:
        """The body of `initialize`, whose signature spaCy reads from the subclass."""
        if start_from not in (None, "bundled", "scratch"):
            raise RknnError(
                f"{self.name}: start_from must be 'bundled' or 'scratch', not {start_from!r}."
            )
        sample = list(islice(get_examples(), 10))
        if all(eg.reference.text == "x y z " or not len(eg.reference) for eg in sample):
            return  # spaCy's placeholder: the weights stay as they are
        if start_from == "bundled" and not self._fits_bundle():
            raise RknnError(
                f"{self.name}: the bundled weights do not fit this architecture. "
                "Set start_from = 'scratch' under [initialize.components], or restore the model."
            )
        from_bundle = start_from != "scratch" and self._fits_bundle()
        cfg, sizes = self.survey(get_examples(), **settings)
        docs = [eg.predicted for eg in sample if len(eg.predicted)]
        tok2vec = self.model.get_ref("tok2vec")
        tok2vec.initialize(X=docs)
        width = tok2vec.predict(docs[:1])[0].shape[1]
        self.cfg = {"version": FORMAT_VERSION, "trained": from_bundle, "threshold": 0.5, **cfg}
        self.head.create({"settings": self.head.settings, "input_width": width, **sizes})
        if from_bundle:
            bundled_cfg = bundle.read_description(self.bundle_name)["cfg"]
            state = self.adapt(bundle.read_head(self.bundle_name), bundled_cfg)
            self.head.network.load_state_dict(state, strict=False)
        self._cache = TargetCache()

    def no_gold_error(self, attributes: str) -> RknnError:
        return RknnError(
            f"{self.name}: no training document has any {attributes}. spaCy drops them when a "
            "corpus is saved without DocBin(store_user_data=True), and when it is read with "
            "gold_preproc, a max_length or an augmenter that rebuilds the Doc. Make the corpus "
            "with `spacy-rknn convert`, and read it without those settings."
        )

    def require_weights(self) -> None:
        """Load the bundled weights on first need."""
        if self.head.network is not None:
            return
        if not self._fits_bundle():
            raise self._untrained_error()
        bundle.require_english(self.vocab.lang)
        description = bundle.read_description(self.bundle_name)
        self.model.get_ref("tok2vec").initialize()
        self.cfg = description["cfg"]
        self.head.create(description["spec"], bundle.read_head(self.bundle_name))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self._load_before_saving()
        return super().to_bytes(exclude=exclude)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self._load_before_saving()
        super().to_disk(path, exclude=exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        with self._loading("these bytes"):
            return super().from_bytes(bytes_data, exclude=exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        with self._loading(str(path)):
            return super().from_disk(path, exclude=exclude)

    def _job(self, doc: Doc, options: dict[str, Any]) -> Callable[[], Any]:
        """What is left of one Doc's prediction once all that may write to the Vocab is done.

        Only our own encoder is known to be safe on another thread.
        """
        words = self.read(doc)
        pending = self._encode([words])
        if encoder_source(self.model.get_ref("tok2vec")) is None:
            pending = iter(list(pending))

        def finish() -> Any:
            with self.head.inference(), torch.inference_mode():
                return self.predict_words(doc, words, next(pending), **options)

        return finish

    def _encode(self, readings: Sequence[Words]) -> Iterator[Tensor]:
        docs = [words.doc for words in readings if len(words)]
        outputs = iter(self.model.get_ref("tok2vec").predict(docs) if docs else ())
        for words in readings:
            if not len(words):
                yield torch.zeros(0, self.head.spec["input_width"], device=self.head.device)
                continue
            tokens = self.model.ops.asarray(next(outputs))
            if self.listens and not tokens.any():
                raise RknnError(
                    f"{self.name} listens to a tok2vec or transformer that did not run. Enable "
                    "that component, or give this one its own copy with nlp.replace_listeners."
                )
            yield xp2torch(tokens, device=self.head.device)[self.head.tensors(words.rows)].float()

    def _prepare(self, examples: Sequence[Example]) -> Lesson:
        """A listener must be given every Doc of the batch; an own encoder skips the idle ones."""
        docs, rows, targets = [], [np.zeros(0, np.int64)], []
        base, listens = 0, self.listens
        for eg in examples:
            if eg.predicted.text != eg.reference.text:
                raise RknnError(
                    f"{self.name}: an example's two Docs differ in their text, so the gold offsets "
                    f"do not apply. Make the predicted Doc from {eg.reference.text[:40]!r}..."
                )
            words = self.read(eg.predicted)
            taught = self._cache.get(words, eg.reference, self.make_targets) if len(words) else None
            if taught is not None:
                targets.append(taught)
                rows.append(words.rows + base)
            if taught is not None or listens:
                docs.append(words.doc)
                base += len(words.doc)
        return Lesson(docs, np.concatenate(rows), self.collate(targets) if targets else None)

    def _fits_bundle(self) -> bool:
        source = encoder_source(self.model.get_ref("tok2vec"))
        return (
            source == bundle.ENCODER_PREFIX + self.bundle_name
            and self.head.settings == bundle.read_description(self.bundle_name)["spec"]["settings"]
        )

    def _described(self) -> dict[str, Any]:
        """The `cfg`, without loading any weights."""
        if self.head.network is None and self._fits_bundle():
            return bundle.read_description(self.bundle_name)["cfg"]
        return self.cfg

    def _load_before_saving(self) -> None:
        if self._fits_bundle():
            self.require_weights()

    def _untrained_error(self) -> RknnError:
        return RknnError(
            f"{self.name} is not trained, and the bundled weights serve only the default "
            "architecture. Train it with `spacy train`, or leave its `model` setting alone."
        )

    @contextmanager
    def _loading(self, source: str) -> Iterator[None]:
        self.cfg, self._cache = {}, TargetCache()
        try:
            yield
            if self.head.network is not None and "version" not in self.cfg:
                raise ValueError("its cfg is missing or empty")
        except Exception as error:
            if self.cfg.get("version", 0) <= FORMAT_VERSION:
                raise RknnError(
                    f"Cannot load {self.name} from {source}: the saved component is damaged, or "
                    f"does not match the config ({type(error).__name__}: {error}). "
                    "Copy or train the pipeline again."
                ) from error
        if self.cfg.get("version", 0) > FORMAT_VERSION:
            raise RknnError(f"{self.name} in {source} is from a later release. Upgrade spacy-rknn.")

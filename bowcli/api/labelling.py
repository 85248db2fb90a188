"""`bowcli.Classifier`."""

import os
from collections.abc import Iterable
from typing import Self

import numpy as np

from bowcli.api.parameters import Path
from bowcli.api.spelling import python_errors
from bowcli.arrays.segments import Array
from bowcli.corpus.memory import Texts
from bowcli.learning.model_file import Trained, read_classifier
from bowcli.operations.transform import Transformer
from bowcli.settings.shared import Run


class Classifier:
    """A model that `bowcli classify --save` wrote. Using it needs no scikit-learn."""

    def __init__(self, trained: Trained) -> None:
        self._model, self._run = trained.model, Run()
        self._counter = Transformer(trained.vocabulary, "counts", None, "int32")
        self.labels: list[str] = trained.labels
        """The labels that it can give, in sorted order."""

    @classmethod
    def load(cls, path: Path) -> Self:
        """Raises `bowcli.DataError` if the file cannot be read, is damaged, or is no model."""
        path = os.fspath(path)
        return cls(read_classifier(path))

    def predict(self, texts: Iterable[str | None]) -> list[str] | list[list[str]]:
        """Each text's label or, from a model for several labels, its list of them."""
        return self.predict_with_scores(texts)[0]

    def predict_with_scores(
        self, texts: Iterable[str | None]
    ) -> tuple[list[str] | list[list[str]], Array]:
        """The labels, and the margins or probabilities that `bowcli predict` gives.

        From a model for several labels, the scores have a column for each of `labels`.
        """
        with python_errors():
            blocks = self._counter.map(self._model.predict, Texts(texts), self._run)
        if not blocks:
            return [], np.zeros(0, np.float32)
        answers, scores = map(np.concatenate, zip(*blocks, strict=True))
        if self._model.is_multiple:
            return [[self.labels[n] for n in np.flatnonzero(row)] for row in answers], scores
        return [self.labels[number] for number in answers.tolist()], scores

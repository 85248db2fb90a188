"""`bowcli.Vectorizer`."""

import os
from collections.abc import Iterable
from contextlib import closing
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix

from bowcli.api import fitting, saving
from bowcli.api.arguments import settings_of
from bowcli.api.estimator import Estimator, NotFittedError
from bowcli.api.parameters import VECTORIZER_HELP, Path
from bowcli.api.spelling import python_errors, warn_of
from bowcli.arrays.segments import Array
from bowcli.corpus.memory import Texts, without_surrogates
from bowcli.counting.sequences import terms_in_order
from bowcli.formats.csr import to_csr
from bowcli.model import Vocabulary
from bowcli.operations.columns import read_vocabulary
from bowcli.operations.recipe import Recipe
from bowcli.operations.transform import Transformer
from bowcli.report import Report
from bowcli.runtime.budget import Budget
from bowcli.runtime.resources import Runtime
from bowcli.settings.options import Settings
from bowcli.settings.shared import Run

type Documents = Iterable[str | None]


class Vectorizer(Estimator):
    """Turns texts into a SciPy CSR matrix, with the numbers that the command line gives.

    The texts can be any iterable of strings, or a pandas, Polars, Arrow or NumPy column. None and
    NaN are empty documents. It works in scikit-learn's pipelines, and from any thread.

    The parameters are checked by `fit`, and are named and spelled as in a configuration file,
    so a share can be 0.05 or "5%":
    """

    _transformer: Transformer | None = None
    _run = Run()
    _loaded: Vocabulary | None = None  # so that a later fit does not depend on the file
    _was_fitted = False  # False if it only made itself ready, because it needs no fit

    def fit(self, X: Documents, y: Any = None) -> Self:
        """Learns the columns and their idf from the texts `X`. It ignores `y`."""
        self._fit(Texts(X), keeps_rows=False)
        return self

    def fit_transform(self, X: Documents, y: Any = None) -> csr_matrix:
        """As `fit` and then `transform`, but it reads the texts once."""
        return self._fit(Texts(X), keeps_rows=True)

    def transform(self, X: Documents) -> csr_matrix:
        """A row for each text. Hashed counts and a given vocabulary need no `fit` first."""
        transformer = self._ready()
        with python_errors():
            return transformer(Texts(X), self._run)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Each column's term or, if the columns are hashed, its number as text."""
        vocabulary = self._ready().vocabulary
        return np.array(vocabulary.names(np.arange(vocabulary.width)).tolist(), object)

    @property
    def vocabulary_(self) -> dict[str, int]:
        """Each term's column. It is empty if the columns are hashed."""
        return self._ready().columns.fixed.by_term

    @property
    def idf_(self) -> Array:
        """Each column's inverse document frequency, if the weights have one."""
        weigher = self._ready().weigher
        if weigher is None or weigher.idf is None:
            raise AttributeError("These weights have no idf.")
        return weigher.idf

    def tokens(self, text: str) -> list[str]:
        """The text's terms in order, as `bowcli tokens` shows them. It needs no `fit`."""
        texts = Texts([text])
        with python_errors():
            if self._transformer:
                analysis = self._transformer.vocabulary.analysis
            else:
                analysis = self._resolve(texts)[1].analysis
            return terms_in_order(without_surrogates(texts.first), analysis)[0]

    def save(self, path: Path) -> None:
        """Writes what `load` and `--vocab` read: JSON or, for hashed columns, an `.npz` file."""
        transformer = self._ready()
        with python_errors():
            saving.save(transformer, os.fspath(path))

    @classmethod
    def load(cls, path: Path, **parameters: Any) -> Self:
        """A vectorizer for any vocabulary or matrix that bowcli wrote, ready to `transform`.

        It gives the values that the file was made for, which are counts if it records no
        weighting. Parameters such as `weight="tfidf"` or `jobs=1` override that.
        """
        path = os.fspath(path)
        with python_errors():
            implied, vocabulary = saving.implied_parameters(path), read_vocabulary(path)
            assert not isinstance(vocabulary, bytes)
            implied.setdefault("weight", "tfidf" if vocabulary.weighting else "count")
            if "scheme" in parameters:
                parameters.setdefault("weight", "tfidf")
            if parameters.get("weight", implied["weight"]) != implied["weight"]:
                implied = {}  # the file's norm and dtype belong to its own kind of weight
            vectorizer = cls(**{"vocab": path, **implied, **parameters})
        vectorizer._loaded = vocabulary
        return vectorizer.fit([])

    def _changed(self, name: str) -> None:
        if not self._was_fitted:
            self._transformer = None
        if name == "vocab":
            self._loaded = None

    def __sklearn_clone__(self) -> Self:
        copy = super().__sklearn_clone__()
        copy._loaded = self._loaded
        return copy

    def __sklearn_is_fitted__(self) -> bool:
        try:
            self._ready()
        except NotFittedError:
            return False
        return True

    def _resolve(self, texts: Texts) -> tuple[Settings, Recipe]:
        settings, report = settings_of(self._given()), Report()
        recipe = fitting.resolve_recipe(
            texts, settings, Budget(settings[Run]), report, self._loaded
        )
        warn_of(report)
        return settings, recipe

    def _fit(self, texts: Texts, *, keeps_rows: bool) -> Any:
        with python_errors():
            settings, recipe = self._resolve(texts)
            with closing(Runtime(settings[Run])) as runtime:
                matrix, transformer = fitting.fit(
                    texts, recipe, settings, runtime, keeps_rows=keeps_rows
                )
                rows = None
                if keeps_rows:
                    rows = to_csr(matrix.blocks, transformer.vocabulary.width, transformer.dtype)
        self._transformer, self._run, self._was_fitted = transformer, settings[Run], True
        return rows

    def _ready(self) -> Transformer:
        if self._transformer is None:
            nothing = Texts([])
            with python_errors():
                settings, recipe = self._resolve(nothing)
                if fitting.needs_fitting(recipe, settings):
                    raise NotFittedError("This Vectorizer is not fitted yet.\nCall fit first.")
                with closing(Runtime(settings[Run])) as runtime:
                    _, transformer = fitting.fit(
                        nothing, recipe, settings, runtime, keeps_rows=False
                    )
            self._transformer, self._run = transformer, settings[Run]
        return self._transformer


Vectorizer.__doc__ = f"{Vectorizer.__doc__}{VECTORIZER_HELP}"

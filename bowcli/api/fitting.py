"""Does for a vectorizer what `bowcli vectorize`, `hash` or `tfidf` would do."""

from msgspec.structs import replace

from bowcli.api.spelling import warn_of
from bowcli.corpus.memory import Texts
from bowcli.errors import UsageError
from bowcli.model import Matrix, Vocabulary
from bowcli.operations.columns import recipe_for, recipe_with
from bowcli.operations.count import count
from bowcli.operations.hashing import hashed_columns, hashed_norm
from bowcli.operations.recipe import Recipe
from bowcli.operations.statistics import ensure_list_statistics
from bowcli.operations.transform import Transformer
from bowcli.operations.weigh import scale, tfidf, tfidf_options
from bowcli.report import Report
from bowcli.runtime.budget import Budget
from bowcli.runtime.resources import Runtime
from bowcli.settings.commands import Hash, Tfidf
from bowcli.settings.options import Settings
from bowcli.settings.python import Vectorizing
from bowcli.settings.shared import Output, Pruning
from bowcli.weighting import factors


def resolve_recipe(
    texts: Texts, settings: Settings, budget: Budget, report: Report, loaded: Vocabulary | None
) -> Recipe:
    """`loaded` is the file of `vocab`, if it has been read already."""
    _check_combination(settings)
    if given := loaded or settings.given.get("listed"):
        name = settings.flags.get("vocab", "vocab")
        return recipe_with(given, name, texts, settings, budget, report)
    if settings[Vectorizing].features is None:
        recipe = recipe_for(texts, settings, budget, report)
        return replace(recipe, is_for_presence=_is_binary(settings))
    analysis = recipe_for(texts, settings.without("vocab"), budget, report).analysis
    return Recipe(analysis, columns=hashed_columns(analysis, _hash_options(settings)))


def needs_fitting(recipe: Recipe, settings: Settings) -> bool:
    if recipe.columns is None:
        return True
    has_statistics = recipe.columns.vocabulary.documents > 0
    is_hashed_count = recipe.columns.columns_from == "corpus" and not _is_tfidf(settings)
    return not (has_statistics or is_hashed_count)


def fit(
    texts: Texts,
    recipe: Recipe,
    settings: Settings,
    runtime: Runtime,
    *,
    keeps_rows: bool,
) -> tuple[Matrix, Transformer]:
    """The texts' matrix, and what gives other texts the same columns and weights."""
    report = Report()
    counts = count(texts, recipe, runtime, report, keeps_rows=keeps_rows or bool(recipe.columns))
    counts = ensure_list_statistics(counts, runtime, report)
    warn_of(report)  # some listed terms may be in no document
    dtype, is_binary = settings[Output].dtype, _is_binary(settings)
    if _is_tfidf(settings):
        counts = scale(counts, is_binary, "none", runtime, report)
        matrix = tfidf(counts, tfidf_options(settings, counts.vocabulary), runtime, report, dtype)
    else:
        norm: str = settings[Tfidf].norm or "none"
        if settings[Vectorizing].features:
            norm = hashed_norm(recipe.analysis, _hash_options(settings))
        matrix = scale(counts, is_binary, norm, runtime, report, dtype)
    transformer = Transformer(matrix.vocabulary, matrix.kind, matrix.weighting, matrix.dtype(dtype))
    return matrix, transformer


def _is_tfidf(settings: Settings) -> bool:
    return settings[Vectorizing].weight == "tfidf"


def _is_binary(settings: Settings) -> bool:
    return bool(settings.given.get("binary")) or settings[Vectorizing].weight == "binary"


def _hash_options(settings: Settings) -> Hash:
    return replace(settings[Hash], binary=_is_binary(settings))


def _check_combination(settings: Settings) -> None:
    flags = settings.flags
    if "features" in flags:
        has_vocab = "vocab" in flags or "listed" in flags
        unfit = ["--vocab"] if has_vocab else settings.flags_for(Pruning)
        if unfit:
            raise UsageError(f"{unfit[0]} does not apply with --features.\nLeave one of them out.")
    elif "signed" in flags:
        raise UsageError("--signed belongs to hashing.\nAdd --features.")
    scheme = settings[Tfidf].scheme
    if scheme and _is_tfidf(settings) and _is_binary(settings) and factors(scheme)[0].needs_length:
        raise UsageError(f"--scheme {scheme} needs counts.\nLeave out --binary.")
    for name in ("scheme", "k1", "b"):
        if name in flags and not _is_tfidf(settings):
            raise UsageError(f"--{name} belongs to --weight tfidf.\nLeave it out.")

"""What each command says of itself: a line, the details, and examples."""

from msgspec import Struct


class Help(Struct):
    summary: str
    details: str
    examples: tuple[str, ...]


PANELS = {
    "Main commands": ("tfidf", "similarity", "match", "classify", "topics"),
    "More matrices and models": ("vocab", "vectorize", "hash", "merge", "predict"),
    "Looking closer": ("show", "tokens", "phrases"),
}
COMMON_OPTIONS = ("text_field", "ngrams", "stop_words", "min_df", "output", "config")
"""The shared options that -h lists."""
_FOR_MATRICES = ("dtype", "compress")
_FOR_LABELS = ("label_field", "label_from", "label_pattern", "labels")
IGNORED = {
    "vocab": (*_FOR_MATRICES, *_FOR_LABELS),
    "match": (*_FOR_MATRICES, *_FOR_LABELS, "id_field", "files_from", "null"),
    "tokens": _FOR_MATRICES,
    "show": _FOR_MATRICES,
    "phrases": (
        *_FOR_MATRICES,
        *_FOR_LABELS,
        "stem",
        "phrases",
        "analyzer",
        "strip_punctuation",
        "break_at_punctuation",
    ),
    "merge": ("scheduler",),
    "classify": _FOR_MATRICES,
    "predict": (*_FOR_MATRICES, "label_pattern", "labels"),
}
"""Shared options that cannot change a command's result, and that its help therefore leaves out."""


OVERVIEW = Help(
    "Turn text into vocabularies, count, TF-IDF and hashed matrices, and find similar documents.",
    "Data goes to standard output or -o, and the summary to standard error.",
    (
        "bowcli tfidf reviews/ --ngrams 1-2 --min-df 2 -o train.npz",
        "bowcli tfidf new.jsonl --vocab train.vocab.json -o test.npz",
        "bowcli similarity reviews/ --query 'slow service'",
    ),
)
COMMANDS = {
    "vocab": Help(
        "List the terms, with their document frequency and count.",
        "Columns: term; document_frequency, the documents that have it; count, its occurrences. "
        "JSON, the default for a pipe, is what --vocab reads.",
        ("bowcli vocab reviews/ --top 20", "bowcli vocab reviews.jsonl --min-df 2 -o vocab.json"),
    ),
    "vectorize": Help(
        "Count each document's terms.",
        "-o X.npz also writes X.vocab.json. A pipe gets JSONL, or with -o - the matrix itself.",
        (
            "bowcli vectorize reviews/ -o counts.npz",
            "bowcli vectorize reviews.jsonl -o - | bowcli similarity --top 3",
        ),
    ),
    "tfidf": Help(
        "Weigh each document's terms by how telling they are.",
        "-o X.npz also writes X.vocab.json, which gives new documents the same columns and idf.",
        (
            "bowcli tfidf reviews/ --stop-words english -o train.npz",
            "bowcli tfidf reviews.jsonl --vocab train.vocab.json -o test.npz",
        ),
    ),
    "hash": Help(
        "Count terms in a fixed number of columns, with no vocabulary.",
        "The columns are scikit-learn's. Rows stream, so memory does not grow with the input.",
        (
            "bowcli hash reviews.jsonl -o hashed.npz",
            "bowcli hash reviews/ --features 1024 --collisions shared.tsv -o small.npz",
        ),
    ),
    "similarity": Help(
        "Find nearest documents, all close pairs, or near-duplicates.",
        "Columns: document; neighbour, or with --groups the kept document; score, which for "
        "euclidean is a distance; and with --explain, terms. Results are exact.",
        (
            "bowcli similarity reviews/ --top 3 --explain",
            "bowcli similarity reviews/ --query 'slow service' --weight bm25",
            "bowcli similarity reviews.jsonl --unique -o distinct.jsonl",
        ),
    ),
    "match": Help(
        "Join two tables by names that are only nearly the same.",
        "Columns: the first input's fields, those of each row's best match in the second, and "
        "score. A row with no match stays. Case, accents and punctuation are ignored.",
        ("bowcli match payees.txt banks.txt", "bowcli match new.jsonl reviews.jsonl --top 2"),
    ),
    "tokens": Help(
        "Show each document's terms in order, as the settings cut them.",
        "Columns: document; terms, joined by spaces, or by ' | ' where a term can hold a space.",
        ('echo "Don\'t stop, 3.5 stars" | bowcli tokens', "bowcli tokens reviews/ --stem english"),
    ),
    "show": Help(
        "Show what a matrix, a vocabulary or a corpus holds.",
        "With no view chosen, the columns are measure and value. A view that needs weights makes "
        "them from counts by the default scheme, whose formula is in the summary.",
        (
            "bowcli show reviews/ --keywords 3",
            "bowcli show reviews.jsonl --keyness",
            "bowcli show reviews.jsonl --term service --context 4",
        ),
    ),
    "topics": Help(
        "Find what a collection is about.",
        "Columns: topic, share and terms; with --documents, document, topic and weight. "
        "-o X.npz writes a matrix with a row for each document and a column for each topic.",
        (
            "bowcli topics reviews/ --topics 4",
            "bowcli topics reviews.jsonl --method lsa --topics 20 -o dense.npz",
        ),
    ),
    "phrases": Help(
        "Find word sequences that belong together, such as 'new york'.",
        "Columns: phrase; count; score, its NPMI. It finds pairs, or longer ones with --ngrams. "
        "--phrases reads the result.",
        ("bowcli phrases reviews/ --min-count 3 -o phrases.tsv",),
    ),
    "merge": Help(
        "Join vocabularies, or count matrices, that were made separately.",
        "The result equals one run over all the text. Prune here, and leave the parts unpruned.",
        (
            "bowcli vectorize reviews/negative -o a.npz",
            "bowcli vectorize reviews/positive -o b.npz",
            "bowcli merge a.npz b.npz --min-df 2 -o all.npz",
        ),
    ),
    "classify": Help(
        "Train a classifier, measure how good it is, and save it.",
        "Columns: measure and value; with --errors, document, label, predicted and score; with "
        "--predict, document, label and score (a margin or a probability).",
        (
            "bowcli classify reviews/ --label-from folder --save model.npz",
            "bowcli classify reviews.jsonl --errors --field text",
            "bowcli classify reviews.jsonl --try ngrams=1,1-2 --try c=0.1,1",
        ),
    ),
    "predict": Help(
        "Label documents with a saved model.",
        "The first input is the model. Columns: document, label and score (a margin or a "
        "probability). Rows stream, and scikit-learn is not needed.",
        (
            "bowcli classify reviews.jsonl --save model.npz",
            "echo 'friendly staff' | bowcli predict model.npz --field text",
        ),
    ),
}

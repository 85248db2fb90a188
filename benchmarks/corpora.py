"""Builds the benchmark's corpora from Debian's packages. Needs apt-get and dpkg, but not root.

The texts keep their own licences: they are for measuring, and none is committed.
"""

import csv
import gzip
import html
import json
import random
import re
import shutil
import subprocess
import tempfile
import textwrap
from collections.abc import Callable, Iterable, Iterator
from email.message import EmailMessage
from itertools import chain, count, islice
from pathlib import Path

Record = dict[str, object]
BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
MB = 1_000_000


class Corpora:
    """Each corpus is built on first use, and kept."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.folder.mkdir(parents=True, exist_ok=True)

    def path(self, name: str) -> Path:
        path = self.folder / name
        if not path.exists():
            print(f"building {name}", flush=True)
            partial = path.with_name(f"partial-{name}")
            stem, _, extension = name.partition(".")
            WRITERS[extension](partial, SOURCES[stem](self))
            partial.rename(path)
        return path

    def records(self, name: str) -> Iterator[Record]:
        with self.path(f"{name}.jsonl").open(encoding="utf-8") as lines:
            yield from map(json.loads, lines)

    def share(self, package: str) -> Path:
        """A package's /usr/share, unpacked here."""
        root = self.folder / "packages" / package
        if not root.exists():
            root.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory() as scratch:
                subprocess.run(["apt-get", "download", "-qq", package], cwd=scratch, check=True)
                subprocess.run(["dpkg", "-x", next(Path(scratch).iterdir()), root], check=True)
        return root / "usr/share"


def dictionary(corpora: Corpora, name: str) -> Iterator[Record]:
    def number(text: str) -> int:
        return sum(BASE64.index(digit) << 6 * place for place, digit in enumerate(text[::-1]))

    folder = corpora.share(f"dict-{name}") / "dictd"
    body = gzip.decompress((folder / f"{name}.dict.dz").read_bytes())
    index = (folder / f"{name}.index").read_text("utf-8", "replace").splitlines()
    spans = sorted({tuple(map(number, line.split("\t")[1:3])) for line in index})
    for place, (start, size) in enumerate(spans):
        text = " ".join(body[start : start + size].decode("utf-8", "ignore").split())
        yield {"id": f"{name}-{place}", "text": text}


def kernel(corpora: Corpora) -> Iterator[Record]:
    root = corpora.share("linux-doc-6.1") / "doc/linux-doc-6.1/html/_sources"
    for path in sorted(root.rglob("*.txt")):
        yield {"id": str(path.relative_to(root)), "text": path.read_text("utf-8")}


def without_tags(markup: str) -> str:
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", markup)).split())


def handbook(corpora: Corpora) -> Iterator[Record]:
    seen = set()  # untranslated paragraphs repeat in every language
    pages = sorted((corpora.share("debian-handbook") / "doc/debian-handbook/html").glob("*/*.html"))
    for page in sorted(pages, key=lambda page: page.parent.name != "en-US"):
        for paragraph in re.findall(r'class="para">(.*?)</div>', page.read_text("utf-8"), re.S):
            if (text := without_tags(paragraph)) and text not in seen:
                seen.add(text)
                yield {"id": f"handbook-{len(seen)}", "label": page.parent.name, "text": text}


def distinct_paragraphs(corpora: Corpora, packages: str) -> Iterable[str]:
    """Those of the packages' manuals, help pages and quotations."""

    def paragraphs(path: Path) -> list[str]:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        text = data.decode("utf-8", "ignore")
        if path.suffix == ".html":
            return re.findall(r"<p\b.*?</p>", text, re.S)
        return re.split(r"\n[.%].*|\n\n", re.sub(r"\\f.|\\", "", text))

    files = (
        path for package in packages.split() for path in sorted(corpora.share(package).rglob("*"))
    )
    wanted = (p for p in files if p.is_file() and (p.suffix in (".gz", ".html") or not p.suffix))
    return dict.fromkeys(map(without_tags, chain.from_iterable(map(paragraphs, wanted))))


def prose(corpora: Corpora) -> Iterator[Record]:
    """Running text in many languages, in passages of a few paragraphs."""
    packages = (
        "installation-guide-amd64 linux-doc-6.1 python3.11-doc postgresql-doc-15 "
        "fortunes fortunes-br fortunes-cs fortunes-de fortunes-es fortunes-it fortunes-pl "
        "fortunes-ru gimp-help-de gimp-help-es gimp-help-fr gimp-help-it gimp-help-nl gimp-help-ru "
        "gimp-help-sv manpages-de manpages-es manpages-fr manpages-pl manpages-ru manpages-uk"
    )
    translated = (str(record["text"]) for record in corpora.records("handbook"))
    numbers, passage = count(), ""
    for text in chain(translated, distinct_paragraphs(corpora, packages)):
        is_sentence = len(text) > 80 and len(re.findall(r"[\w ]", text)) > 0.93 * len(text)
        if is_sentence and len(passage := f"{passage} {text}") > 500:
            yield {"id": str(next(numbers)), "text": passage.strip()}
            passage = ""


def reposts(corpora: Corpora) -> Iterator[Record]:
    """The prose, where every twentieth passage comes again later with one word changed."""
    rng, records = random.Random(0), list(corpora.records("prose"))
    yield from records
    for record in rng.sample(records, len(records) // 20):
        words = str(record["text"]).split()
        words[rng.randrange(len(words))] = "changed"
        yield {"id": f"again-{record['id']}", "text": " ".join(words)}


def questions(corpora: Corpora) -> Iterator[Record]:
    """5,000 short queries: runs of three to eight words of the prose."""
    rng = random.Random(0)
    for record in rng.sample(list(corpora.records("prose")), 5000):
        words, size = re.findall(r"\w+", str(record["text"])), rng.randint(3, 8)
        start = rng.randrange(max(len(words) - size, 1))
        yield record | {"text": " ".join(words[start : start + size])}


def translations(corpora: Corpora, script: str, packages: str) -> Iterator[Record]:
    """The paragraphs that are mostly in one script."""
    texts = distinct_paragraphs(corpora, packages)
    native = (text for text in texts if len(re.findall(script, text)) > len(text) / 4)
    return ({"id": str(place), "text": text} for place, text in enumerate(native))


def random_ids(_: Corpora) -> Iterator[Record]:
    rng = random.Random(0)
    for place in range(100_000):
        ids = (rng.randbytes(rng.choice([4, 8, 16, 20])).hex() for _ in range(6))
        yield {"id": str(place), "text": " ".join(ids)}


def tweets(corpora: Corpora) -> Iterator[Record]:
    """A dozen words of real text, dressed with names, tags and emoji."""
    rng, emoji = random.Random(0), ["", "", "😂", "❤️", "🔥🔥", "👍🏽"]
    words = chain.from_iterable(
        str(record["text"]).split() for record in corpora.records("wordnet")
    )
    for place in range(350_000):
        text = f"@user{rng.randrange(50_000)} {' '.join(islice(words, 11))}{rng.choice(emoji)}"
        yield {"id": place, "text": f"{text} #tag{rng.randrange(2000)}"}


def wide(corpora: Corpora) -> Iterator[Record]:
    for place, record in enumerate(corpora.records("wordnet")):
        unused = {f"field{n}": place * n if n % 2 else f"value {place}" for n in range(20)}
        yield unused | record | {"meta": {"tags": ["a", "b"], "score": 0.5}}


def names(corpora: Corpora) -> Iterator[Record]:
    """WordNet's headwords of several words: short names to match by character n-grams."""
    index = (corpora.share("dict-wn") / "dictd/wn.index").read_text("utf-8").splitlines()
    found = (name for line in index if " " in (name := line.partition("\t")[0]))
    return ({"id": str(place), "text": name} for place, name in enumerate(found))


def labelled(corpora: Corpora) -> Iterator[Record]:
    """Paragraphs of the kernel's documentation, each labelled by its subject."""
    subjects = ("networking", "filesystems", "gpu", "sound", "arm", "hwmon", "scsi", "virt")
    for record in corpora.records("kernel"):
        if (subject := str(record["id"]).partition("/")[0]) in subjects:
            paragraphs = dict.fromkeys(str(record["text"]).split("\n\n"))
            yield from ({"text": text, "label": subject} for text in paragraphs if len(text) > 100)


def firms(corpora: Corpora) -> Iterator[Record]:
    """200,000 distinct names, made of WordNet's headwords."""
    rng, endings = random.Random(0), ["Ltd", "Inc.", "& Co", "GmbH", "Group", "", "", ""]
    words = sorted(
        {w for r in corpora.records("names") for w in str(r["text"]).split() if w.isalpha()}
    )
    made = (
        " ".join([*rng.choices(words, k=rng.randint(2, 3)), rng.choice(endings)]) for _ in count()
    )
    distinct = islice(
        dict.fromkeys(name.strip().title() for name in islice(made, 210_000)), 200_000
    )
    return ({"id": str(place), "text": name} for place, name in enumerate(distinct))


def slips(corpora: Corpora) -> Iterator[Record]:
    """50,000 of the firms, each with two letters dropped, doubled, changed or swapped."""
    rng = random.Random(0)
    for record in rng.sample(list(corpora.records("firms")), 50_000):
        name = str(record["text"])
        for _ in range(2):
            place = rng.randrange(max(len(name) - 1, 1))
            a, b = name[place : place + 1], name[place + 1 : place + 2]
            slip = rng.choice([b, a + a + b, rng.choice("abcdefghiklmnoprstu") + b, b + a])
            name = name[:place] + slip + name[place + 2 :]
        yield record | {"text": name}


def with_footer(corpora: Corpora, size: int) -> Iterator[Record]:
    """Twelve words of wordnet, and then the hundred that every document ends with."""
    words = chain.from_iterable(str(r["text"]).split() for r in corpora.records("wordnet"))
    footer = " ".join(islice(words, 5000, 5100))
    return ({"text": f"{' '.join(islice(words, 12))} {footer}"} for _ in range(size))


def growing(corpora: Corpora, size: int) -> Iterator[Record]:
    """english again and again, each time with new spellings for one long word in ten."""
    for copy in count():
        salt = re.compile(rf"\b(?=[{'etaoinsrlc'[copy % 10]}][a-z]{{7}})")
        for record in corpora.records("english"):
            text = salt.sub(f"x{copy}", str(record["text"]))
            yield {"id": f"{copy}-{record['id']}", "text": text}
            if (size := size - len(text) - 35) <= 0:
                return


def tree(corpora: Corpora) -> Iterator[Record]:
    for place, record in enumerate(islice(corpora.records("wordnet"), 50_000)):
        yield record | {"id": "/".join(f"{place:05}") + ".txt"}


def passages(corpora: Corpora) -> Iterator[Record]:
    for place, record in enumerate(islice(corpora.records("prose"), 0, 100_000, 2)):
        yield record | {"id": f"{place // 2500:02}/{place:05}.txt"}


def write_jsonl(path: Path, records: Iterable[Record]) -> None:
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt", encoding="utf-8") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def write_csv(path: Path, records: Iterable[Record]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["id", "text"], lineterminator="\n")
        writer.writeheader()
        writer.writerows(records)


def write_parquet(path: Path, records: Iterable[Record]) -> None:
    import polars

    polars.DataFrame(list(records)).write_parquet(path)


def write_folder(path: Path, records: Iterable[Record]) -> None:
    shutil.rmtree(path, ignore_errors=True)
    for record in records:
        (file := path / str(record["id"])).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(str(record["text"]), "utf-8")


def grouped(records: Iterable[Record], size: int, files: int) -> Iterator[list[str]]:
    texts = (
        str(record["text"]).encode("latin-1", "replace").decode("latin-1") for record in records
    )
    return (list(islice(texts, size)) for _ in range(files))


def write_documents(path: Path, records: Iterable[Record]) -> None:
    """A folder whose name ends in its files' format. Each has some records as paragraphs."""
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir()
    make, size, files = DOCUMENTS[path.suffix[1:]]
    for number, texts in enumerate(grouped(records, size, files)):
        make(path / f"{number}{path.suffix}", texts)


def make_pdf(path: Path, texts: list[str]) -> None:
    from fpdf import FPDF

    document = FPDF()
    document.add_page()
    document.set_font("times", size=10)
    for line in textwrap.wrap(" ".join(texts), 110):
        document.cell(0, 5, line, new_x="LMARGIN", new_y="NEXT")
    document.output(str(path))


def make_docx(path: Path, texts: list[str]) -> None:
    import docx

    document = docx.Document()
    for text in texts:
        document.add_paragraph(text)
    document.save(path)


def make_mail(path: Path, texts: list[str]) -> None:
    message = EmailMessage()
    message["From"], message["Subject"] = "ada@example.org", texts[0][:60]
    message.set_content("\n\n".join(texts))
    path.write_bytes(bytes(message))


def make_subtitles(path: Path, texts: list[str]) -> None:
    lines = enumerate(textwrap.wrap(" ".join(texts), 60), 1)
    path.write_text(
        "".join(f"{n}\n00:00:01,000 --> 00:00:02,000\n{t}\n\n" for n, t in lines), "utf-8"
    )


def write_mbox(path: Path, records: Iterable[Record]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for texts in grouped(records, 6, 20_000):
            file.write(f"From ada Mon Jan  1 00:00:00 2001\nSubject: {texts[0][:60]}\n\n")
            file.write("\n".join(f" {text}" for text in texts) + "\n\n")


def write_xlsx(path: Path, records: Iterable[Record]) -> None:
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in chain([["id", "text"]], ([r["id"], r["text"]] for r in records)):
        sheet.append(row)
    book.save(path)


def write_fasttext(path: Path, records: Iterable[Record]) -> None:
    lines = (f"__label__{place % 7} {record['text']}\n" for place, record in enumerate(records))
    path.write_text("".join(lines), "utf-8")


def copy_pages(path: Path, pages: Iterable[Path]) -> None:
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir()
    for number, page in enumerate(pages):
        shutil.copy(page, path / f"{number}.html")


DOCUMENTS = {
    "pdf": (make_pdf, 100, 500),
    "docx": (make_docx, 100, 500),
    "eml": (make_mail, 6, 10_000),
    "srt": (make_subtitles, 150, 500),
}
WRITERS = {
    **dict.fromkeys(DOCUMENTS, write_documents),
    "mbox": write_mbox,
    "xlsx": write_xlsx,
    "fasttext": write_fasttext,
    "html": copy_pages,
    "jsonl": write_jsonl,
    "jsonl.gz": write_jsonl,
    "csv": write_csv,
    "parquet": write_parquet,
    "": write_folder,
}
SOURCES: dict[str, Callable[[Corpora], Iterable[Record]]] = {
    "gcide": lambda c: dictionary(c, "gcide"),
    "wordnet": lambda c: dictionary(c, "wn"),
    "kernel": kernel,
    "english": lambda c: chain(c.records("gcide"), c.records("wordnet"), kernel(c)),
    "handbook": handbook,
    "prose": prose,
    "reposts": reposts,
    "questions": questions,
    "russian": lambda c: translations(
        c, "[а-я]", "fortunes-ru manpages-ru manpages-ru-dev libreoffice-help-ru gimp-help-ru"
    ),
    "cjk": lambda c: translations(
        c,
        "[\u3040-\u30ff\u4e00-\u9fff]",
        "manpages-ja manpages-ja-dev manpages-zh fortunes-zh "
        "libreoffice-help-ja libreoffice-help-zh-cn",
    ),
    "pages": lambda c: sorted(c.share("debian-handbook").glob("doc/*/html/*/*.html")),
    "ids": random_ids,
    "tweets": tweets,
    "wide": wide,
    "names": names,
    "tree": tree,
    "passages": passages,
    "labelled": labelled,
    "firms": firms,
    "slips": slips,
    "four": lambda c: islice(c.records("wordnet"), 1000, 1004),
    "5mb": lambda c: islice(c.records("gcide"), 16_000),
    "copies": lambda _: [{"text": "one and the same line of text"}] * 400_000,
    "fewer_copies": lambda c: islice(c.records("copies"), 40_000),
    "footers": lambda c: with_footer(c, 50_000),
    "fewer_footers": lambda c: with_footer(c, 5000),
    "100mb": lambda c: growing(c, 100 * MB),
    "200mb": lambda c: growing(c, 205 * MB),
    "1gb": lambda c: growing(c, 1000 * MB),
    "2gb": lambda c: growing(c, 2050 * MB),
}

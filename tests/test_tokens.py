"""The word rule and the analysis options."""

import unicodedata

import pytest
import regex
from support import ROOT, error, jsonl, records, run, terms, tokens, write


def decomposed(text):
    return unicodedata.normalize("NFD", text)


DEFAULTS = {
    "किताब पढ़ना अच्छा है": "किताब पढ़ना अच्छा है",
    "كَتَبَ": "كَتَبَ",
    "我喜欢读书": "我喜 喜欢 欢读 读书",
    "コーヒー、猫。iPhone用": "コー ーヒ ヒー 猫 iphone 用",
    "ｶﾞｲﾄﾞ": "ガイ イド",
    "한국어 단어": "한국어 단어",
    decomposed("한국어"): "한국어",
    "I write C and R, version 3.5": "i write c and r version 3.5",
    "don’t don't 'quoted' dogs'": "don't don't quoted dogs",
    "snake_case __init__ well-known": "snake_case init well known",
    "a.b 1,000.5 3. .5": "a.b 1,000.5 3 5",
    f"café {decomposed('café')} ﬁne ＡＢＣ ３．５": "café café fine abc 3.5",
    f"Brand™ © a ≠ b {decomposed('a≠b')} x² ½": "brand a b a b x",
    "İzmir izmir IZMIR Straße ΟΔΟΣ οδος": "izmir izmir izmir strasse οδος οδος",
    "co\u00adop zero\u200bwidth می\u200cخواهم": "coop zero width میخواهم",
    "ok👍🏽👨\u200d👩\u200d👧🇫🇷🇩🇪 ❤\ufe0f ❤ #\ufe0f\u20e3 🈁 👍\ufe0f": (
        "ok 👍🏽 👨\u200d👩\u200d👧 🇫🇷 🇩🇪 ❤\ufe0f #\ufe0f\u20e3 🈁 👍"
    ),
    f"{'é' * 255} {'x' * 256} end": f"{'é' * 255} end",
}


def test_the_default_rule():
    found = terms("tokens", jsonl("in.jsonl", DEFAULTS))
    assert dict(zip(DEFAULTS, map(" ".join, found), strict=True)) == DEFAULTS


@pytest.mark.parametrize("text", ["น้ำตาลที่ดี", "ສະບາຍດີນ້ຳ", "ខ្មែរស្រឡាញ់", "မြန်မာစကားကမ္ဘာ"])
def test_unspaced_scripts_give_pairs_of_grapheme_clusters(text):
    clusters = regex.findall(r"\X", text)
    pairs = [
        unicodedata.normalize("NFKC", "".join(clusters[i : i + 2]))
        for i in range(len(clusters) - 1)
    ]
    assert tokens(text) == pairs


@pytest.mark.parametrize(
    ("options", "text", "expected"),
    [
        ("--no-lowercase", "New ＡＢ İ", "New|AB|İ"),
        (
            "--strip-accents",
            "résumé が हिन्दी Ελλάδα ёж мой كَتَبَ 한",
            "resume|が|हिन्दी|ελλαδα|еж|мой|كتب|한",
        ),
        (
            "--strip-html",
            "<p a='>'>A<b>n</b> &amp;lt; caf&eacute;</p><script>x<y</script>"
            "<!-- c -->1 < 2<br>&lt;i&gt;",
            "an|lt|café|1|2|i",
        ),
        (
            "--strip-urls",
            "see HTTPS://a.b/c?d=1 or www.e.org, awww.so 见http://f.cn了",
            "see|or|awww|so|见|了",
        ),
        ("--language turkish", "ISPARTA İzmir IĞDIR", "ısparta|izmir|ığdır"),
        ("--language fr", "L’avion qu'il aujourd'hui", "l|avion|qu|il|aujourd'hui"),
        ("--language italian", "dell'acqua un'ora", "dell|acqua|un|ora"),
        ("--language catalan", "l'home d'or", "l|home|d|or"),
        ("--language french --stop-words french", "il n'aime pas l'eau", "n|aime|pas|eau"),
        ("--min-length 3", "a to the été", "the|été"),
        ("--no-numbers", "3.5 mp3 1,000 ٣ x", "mp3|x"),
        ("--stop-words english", "He's not good, that's it", "not|good"),
        ("--stop-words german --stop-words en", "das ist nicht gut the", "nicht|gut"),
        ("--stop-words russian", "это не хорошо и всё", "это|не|хорошо|всё"),
        ("--stop-words english --stem english", "very because", ""),
        ("--stem english", "running flies", "run|fli"),
        ("--stem uk", "книга книгами книгою", "книг|книг|книг"),
        ("--ngrams 2 --stop-words english", "good, the food. Cold", "good food|food cold"),
        ("--ngrams 2 --stop-words english --break-at-punctuation", "a b c, d e the f g", "b c|f g"),
        ("--token-pattern [#@]?\\w+", "#Tag @Name हिन्दी Brand™", "#tag|@name|हिन्दी|brand"),
        ("--token-pattern <(.*?)>", "<a b> <> c <d>", "a b|d"),
        ("--analyzer char --ngrams 3", " Ａb\n c ", "ab |b c"),
        ("--analyzer char-wb --ngrams 4", "a bcd", " a | bcd|bcd "),
    ],
)
def test_options(options, text, expected):
    assert "|".join(tokens(text, *options.split())) == expected


NEGATIONS = {
    "danish": "ikke",
    "dutch": "niet geen",
    "english": "no not nor don't isn't",
    "finnish": "ei en eivät",
    "french": "ne pas",
    "german": "nicht kein keine",
    "hungarian": "nem ne nincs",
    "italian": "non",
    "norwegian": "ikke ikkje",
    "portuguese": "não nem",
    "russian": "не нет ни",
    "spanish": "no ni",
    "swedish": "inte ej",
    "turkish": "hiç değil",
}


@pytest.mark.parametrize("language", NEGATIONS)
def test_a_language_list_drops_all_its_words_and_keeps_negations(language):
    listed = (ROOT / f"bowcli/analysis/stopwords/{language}.txt").read_text("utf-8")
    assert (
        tokens(f"{listed} {NEGATIONS[language]}", "--stop-words", language)
        == NEGATIONS[language].split()
    )


def test_a_stop_list_is_folded_and_hopeless_entries_are_reported():
    stop = write("stop.txt", "\ufeffIsn’t\r\n\r\n new york \r\nc+\r\n".encode("utf-16-le"))
    result = run("tokens", "--stop-words", stop, "--no-header", stdin="It isn't C in New York")
    assert result.out.split("\t")[1] == "it c in new york\n"
    assert "can never match: new york, c+" in result.err


def test_phrases_come_before_stop_words_and_are_not_stemmed():
    listed = write("phrases.txt", "New York\nnew york times\nBank of the Americas\n")
    options = "--phrases", listed, "--stop-words", "english", "--stem", "english"
    found = tokens("The New York Times in new york banks at Bank of the Americas", *options)
    assert found == ["new york times", "new york", "bank", "bank of the americas"]


def test_terms_never_cross_documents():
    listed = write("phrases.txt", "b c\n")
    found = records("tokens", "--ngrams", "2", "--phrases", listed, stdin="a b\n\nc d\n")
    assert [row["terms"] for row in found] == [["a b"], [], ["c d"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--stop-words englsh", "Did you mean 'english'"),
        ("--stem klingon", "no stems for 'klingon'"),
        ("--token-pattern (", "--token-pattern"),
        ("--token-pattern (a)(b)", "more than one group"),
        ("--analyzer char --stem english", "--stem english does not apply"),
        ("--ngrams 2-1", "range such as 1-2"),
        ("--ngrams 1-17", "limit of 16"),
    ],
)
def test_wrong_options(options, message):
    assert message in error("tokens", *options.split(), stdin="a", status=2)

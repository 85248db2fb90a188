"""PDF, Word, pages, mail, subtitles and workbooks, made here by other libraries."""

import gzip
import io
import mailbox
import zipfile
from email.message import EmailMessage
from pathlib import Path

import docx
import pandas as pd
import pytest
import xlwt
from fpdf import FPDF
from support import error, records, run, terms, tokens, write, zipf_texts

PARAGRAPHS = ["Café au lait " + "and more " * 30 + "sugar.", "Second thoughts " + "again " * 30]
WORDS = [paragraph.lower().replace(".", "").split() for paragraph in PARAGRAPHS]


def pdf(paragraphs, password=None):
    document = FPDF()
    if password:
        document.set_encryption("owner", password)
    document.add_page()
    document.set_font("helvetica")
    for paragraph in paragraphs:
        document.multi_cell(0, 5, paragraph)
        document.ln(4)
    return bytes(document.output())


def word(paragraphs):
    document = docx.Document()
    for text in paragraphs[:-1]:
        paragraph = document.add_paragraph(text[:2])
        paragraph.add_run(text[2:]).bold = True
    document.add_table(1, 1).cell(0, 0).text = paragraphs[-1]
    document.save(file := io.BytesIO())
    return file.getvalue()


def page(paragraphs):
    body = "".join(
        f"<p><b>{text[:2]}</b>{text[2:].replace(' ', chr(10) * 2)}" for text in paragraphs
    )
    head = "<!-- <meta charset=koi8-r> --><meta charset=iso-8859-1><style>p {}</style>"
    return f"{head}<script>hidden()</script>{body}".encode("cp1252")


def mail(paragraphs):
    message = EmailMessage()
    message["From"], message["Subject"] = "ada@example.org", paragraphs[0]
    message.set_content("\n\n".join(paragraphs[1:]), charset="latin-1", cte="quoted-printable")
    message.add_alternative("<p>the same again</p>", subtype="html")
    message.add_attachment("attached words", filename="notes.txt")
    return bytes(message)


def subrip(paragraphs):
    cues = (f"{n}\n00:00:0{n},000 --> 00:00:09,000\n<i>{t}</i>\n" for n, t in enumerate(paragraphs))
    return "\n".join(cues).replace("\n", "\r\n").encode("utf-8-sig")


def webvtt(paragraphs):
    cues = "".join(f"name\n00:01.000 --> 00:02.000 line:0\n<v Ada>{t}\n\n" for t in paragraphs)
    return f"WEBVTT\n\nNOTE no speech\n\n{cues}NOTE nor this\n".encode()


MAKERS = {"pdf": pdf, "docx": word, "htm": page, "eml": mail, "srt": subrip, "vtt": webvtt}


@pytest.mark.parametrize("extension", MAKERS)
def test_every_document_format(extension):
    data = MAKERS[extension](PARAGRAPHS)
    named = write(f"docs/a.{extension.upper()}", data)
    write(f"docs/b.{extension}.gz", gzip.compress(data))
    assert terms("tokens", named) == [WORDS[0] + WORDS[1]]
    assert terms("tokens", "docs") == [WORDS[0] + WORDS[1]] * 2
    split = records("tokens", named, "--split", "paragraph")
    assert split == [{"document": f"{named}:{n + 1}", "terms": own} for n, own in enumerate(WORDS)]
    assert "larger than" in error("tokens", named, "--max-document-size", "100")
    assert run("similarity", "docs", "--unique").out == f"{named}\n"
    run("vocab", "docs", "-o", "v.json", "--depfile", "v.d")
    assert named in Path("v.d").read_text()


@pytest.mark.parametrize("extension", ["pdf", "docx", "eml", "srt", "xlsx", "xls", "ods"])
def test_a_damaged_file_is_a_bad_document(extension):
    write("docs/good.txt", "fine")
    path = write(f"docs/bad.{extension}", b"nothing of the kind")
    assert f"{path}: not a readable" in error("tokens", "docs")
    assert terms("tokens", "docs", "--on-error", "skip") == [["fine"]]


def test_encrypted_scanned_and_swollen_files():
    assert "is encrypted" in error("tokens", write("a.pdf", pdf(["secret"], "password")))
    write("docs/scan.pdf", pdf([])), write("docs/text.pdf", pdf(["words"]))
    assert "with no text: docs/scan.pdf" in run("tokens", "docs").err
    assert terms("tokens", "docs") == [[], ["words"]]
    assert terms("tokens", stdin=pdf(["piped"])) == [["piped"]]
    with zipfile.ZipFile(write("a.docx", word(["small"])), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(3 << 20))
    assert "larger than the 2M" in error("tokens", "a.docx", "--max-document-size", "2M")


def test_input_format_text_gives_the_raw_file():
    path = write("a.html", "<p>hello</p>")
    assert terms("tokens", path, "--input-format", "text") == [["p", "hello", "p"]]


def test_a_word_file_gives_its_text_once():
    namespaces = 'xmlns:w="urn:w" xmlns:mc="urn:mc"'
    box = "<w:txbxContent><w:p><w:t>box</w:t></w:p></w:txbxContent>"
    body = (
        f"<w:body {namespaces}><w:p><w:ins><w:t>new</w:t></w:ins><w:del><w:t>old</w:t></w:del>"
        f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:p></w:body>"
    )
    with zipfile.ZipFile("a.docx", "w") as archive:
        archive.writestr("_rels/.rels", '<R Type="x/officeDocument" Target="/w/main.xml"/>')
        archive.writestr("w/main.xml", body)
        archive.writestr("w/footnotes.xml", f"<w:t {namespaces}>note</w:t>")
    assert terms("tokens", "a.docx") == [["new", "box", "note"]]


def test_a_large_mailbox_on_all_cores():
    texts = zipf_texts(0, 4000, longest=200)
    box = mailbox.mbox("a.mbox")
    for text in texts:
        head = b"Subject: Hi\nContent-Type: text/plain; charset=latin-1\n\n"
        box.add(head + text.encode("latin-1") + b"\nFrom here on\n")
    box.close()
    expected = [["hi", *text.split(), "from", "here", "on"] for text in texts]
    assert terms("tokens", "a.mbox", "-j", 2, "--encoding", "koi8-r") == expected


def test_a_page_in_the_wrong_character_set():
    path = write("a.html", b"<meta charset=utf-8>caf\xe9 x")
    assert "character set that it declares" in error("tokens", path)
    assert terms("tokens", path, "--on-error", "replace") == [["caf", "x"]]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<img alt="a < b" src="pic.png"> after', "after"),
        ("<td>one</td><td>two</td>", "one two"),
        ("<br>if a<b then c", "if a b then c"),
        ("<textarea>typed</textarea><iframe><b>x</b></iframe>caf&eacute;", "typed café"),
    ],
)
def test_strip_html_parses_as_a_browser_does(markup, expected):
    assert tokens(markup, "--strip-html") == expected.split()


def test_html_that_is_nested_too_deeply_is_refused():
    assert "levels deep" in error("tokens", write("a.html", "<div>a" * 500_000))


def workbook(name, sheets):
    if name.endswith(".xls"):
        book = xlwt.Workbook()
        for title, rows in sheets.items():
            sheet = book.add_sheet(title)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    sheet.write(row, column, cell)
        book.save(name)
        return name
    with pd.ExcelWriter(name) as writer:
        for title, rows in sheets.items():
            pd.DataFrame(rows).to_excel(writer, sheet_name=title, header=False, index=False)
    return name


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_workbooks(extension):
    blank = [None] * 3
    first = [["Report", None, None], blank, ["ID", "Text", "Label"], [7, "red fox", 1.0], blank]
    first.append([None, 2020, "b"])
    path = workbook(f"a.{extension}", {"One": first, "Two": [["ham", "see you"], ["spam", "win"]]})
    assert records("vectorize", path) == [
        {"id": "7", "label": "1", "terms": {"fox": 1, "red": 1}},
        {"id": f"{path}:6", "label": "b", "terms": {"2020": 1}},
    ]
    assert f"which --sheet reads: {path} (Two)" in run("vocab", path).err
    for sheet in ("Two", 2):
        rows = records("vectorize", path, "--sheet", sheet, "--columns", "label,text")
        assert [row["label"] for row in rows] == ["ham", "spam"]
    assert "the sheets are: One, Two" in error("vocab", path, "--sheet", "Three")
    assert run("similarity", path, "--unique").out.startswith('{"ID": "7", "Text": "red fox"')


@pytest.mark.parametrize("line_end", [b"\r", b"\r\n", b"  \n"])
def test_mail_with_any_line_ends(line_end):
    padded = mail(PARAGRAPHS).replace(b"\n\n", b"\0").replace(b"\n", line_end)
    data = padded.replace(b"\0", line_end + line_end.lstrip(b" "))
    assert terms("tokens", write("a.eml", data)) == [WORDS[0] + WORDS[1]]


def test_a_hyphen_that_only_ends_a_line_of_a_pdf_goes():
    path = write("a.pdf", pdf(["some infor-\nmation on COVID-\n19 and state-of-the-\nart tools"]))
    expected = "some information on covid-19 and state-of-the-art tools"
    assert terms("tokens", path, "--keep-whole", "hyphens") == [expected.split()]


def test_a_json_number_may_lie_across_two_reads():
    numbers = ",".join(["1." + "5" * 200] * 40_000)
    path = write("a.json", f'{{"data": [{{"text": "red fox"}}], "scores": [{numbers}]}}')
    assert terms("tokens", path) == [["red", "fox"]]

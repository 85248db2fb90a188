"""SubRip and WebVTT: the speech, with a paragraph for each cue."""

import re
from html import unescape

from bowcli.corpus.documents.extraction import BadDocument, Extraction
from bowcli.formats.text import with_unix_lines

TIMES = r"[ \t]*\d[\d:.,]*[ \t]*-->.*\n?"
STYLING = r"</?[a-zA-Z\d][^<>\n]*>|\{\\[^{}\n]*\}"


def extract(data: bytes, context: Extraction) -> str:
    text = with_unix_lines(context.decode(data).encode()).decode()
    if text.lstrip().startswith("WEBVTT"):
        # A blank line ends a cue. What follows is a note, a style or the next cue's name.
        cues = [cue.partition("\n\n")[0] for cue in re.split(f"(?m)^{TIMES}", text)[1:]]
        cues = ["" if cue.startswith("\n") else cue for cue in cues]
    else:
        cues = re.split(rf"(?m)^(?:[ \t\ufeff]*\d+[ \t]*\n)?{TIMES}", text)[1:]
        if not cues and text.strip():
            raise BadDocument.damaged("subtitle file", "it has no times")
    speeches = (unescape(re.sub(STYLING, "", cue)).strip() for cue in cues)
    return "\n\n".join(re.sub(r"\n\s*\n", "\n", speech) for speech in speeches if speech)

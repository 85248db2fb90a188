"""Takes emoji out of text before it is folded, which would turn 🈁 into letters."""

import numpy as np

from bowcli.analysis.characters import EMOJI_STAND_IN, character_classes, code_points, pattern
from bowcli.analysis.refinements import EMOTICON
from bowcli.settings.shared import Analysis

_TAIL = r"\ufe0f?\p{Emoji_Modifier}?[\U000e0020-\U000e007f]*"
EMOJI = (
    r"(\p{Regional_Indicator}{2}"  # a flag
    r"|[0-9#*]\ufe0f?\u20e3"  # a keycap
    r"|(?:\p{Emoji_Presentation}(?!\ufe0e)|\p{Extended_Pictographic}(?=\ufe0f)"
    rf"|\p{{Emoji_Modifier_Base}}(?=\p{{Emoji_Modifier}})){_TAIL}"
    rf"(?:\u200d\p{{Extended_Pictographic}}{_TAIL})*)"
)
NEEDLESS_SELECTOR = r"(?<=\p{Emoji_Presentation})\ufe0f"

EMOTICON_OPENERS = ":;<=^"

_LOWER_CASE = str.maketrans("DOP", "dop")
_TELLING, _OTHER = 1, 2
_signs_of_emoji = character_classes({_TELLING: r"[\p{Emoji_Presentation}\ufe0f\u20e3]"}, _OTHER)


def extract_emoji(text: str, analysis: Analysis) -> tuple[str, list[str]]:
    """The text with a stand-in for each emoji or emoticon, and those in order."""
    kinds = []
    if not text.isascii() and np.any(_signs_of_emoji(code_points(text)) == _TELLING):
        kinds.append(EMOJI)
    if analysis.has("emoticons") and any(sign in text for sign in EMOTICON_OPENERS):
        kinds.append(EMOTICON)
    if not kinds:
        return text, []
    parts = pattern(f"(?|{'|'.join(kinds)})").split(text)
    emoji = pattern(NEEDLESS_SELECTOR).sub("", "\0".join(parts[1::2]))
    if analysis.lowercase:
        emoji = emoji.translate(_LOWER_CASE)
    return EMOJI_STAND_IN.join(parts[::2]), emoji.split("\0") if emoji else []

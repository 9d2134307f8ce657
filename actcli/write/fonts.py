"""Fonts for the characters that the usual one lacks."""

from collections.abc import Iterator

from matplotlib import get_data_path
from matplotlib.font_manager import findSystemFonts, fontManager, get_font
from matplotlib.ft2font import FaceFlags, FT2Font, StyleFlags

_USUAL, _USUAL_FILE = "DejaVu Sans", "fonts/ttf/DejaVuSans.ttf"


def families_for(text: str) -> list[str]:
    """The usual family, then each installed one that covers most of what is still lacking."""
    # matplotlib scores every font it knows for each face of a formula, so it is left only its own and these.
    fontManager.ttflist = [each for each in fontManager.ttflist if each.fname.startswith(get_data_path())]
    families, lacking = [_USUAL], _missing_from(get_font(f"{get_data_path()}/{_USUAL_FILE}"), set(text))
    if not lacking:
        return families
    candidates = [each for each in _installed_fonts(lacking) if each[0] != lacking]
    while candidates and lacking:
        left, _, path, family = min(candidates, key=lambda each: (len(each[0] & lacking), *each[1:]))
        if lacking <= left:
            break
        fontManager.addfont(path)
        families.append(family)
        lacking &= left
    return families


def _missing_from(font: FT2Font, characters: set[str]) -> set[str]:
    return {each for each in characters if not font.get_char_index(ord(each))}


def _installed_fonts(wanted: set[str]) -> Iterator[tuple[set[str], tuple[bool, bool], str, str]]:
    """What each font lacks, how far it is from a plain sans serif, its file and its family.

    The system is asked afresh, since matplotlib's cache knows nothing of fonts installed after it.
    """
    for path in findSystemFonts():
        try:
            font = FT2Font(path)
        except (OSError, RuntimeError):
            continue
        is_placeholder = "lastresort" in font.family_name.lower().replace(" ", "")
        if (
            FaceFlags.SCALABLE in font.face_flags
            and FaceFlags.COLOR not in font.face_flags
            and not is_placeholder
        ):
            fanciness = font.style_flags != StyleFlags.NORMAL, "Sans" not in font.family_name
            yield _missing_from(font, wanted), fanciness, path, font.family_name

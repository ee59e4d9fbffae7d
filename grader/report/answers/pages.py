"""Each of a student's answers as a piece of a page. Typesetting is slow, so the pieces are kept."""

import contextlib
from functools import cache
from html import escape
from pathlib import Path

import msgspec
from markupsafe import Markup

from ...files import fingerprint, read_tree, write_atomically
from ...grade.work import Work
from ...submission.outputs import Part

ANSWERS_CACHE = ".answers.json"
LONGEST_TEXT = 50_000
MOST_PARTS = 500


@cache
def _version() -> bytes:
    return fingerprint(read_tree(Path(__file__).parent)).encode()


def answers_as_html(folder: Path, work: Work) -> dict[int, Markup]:
    if not work.answers:
        return {}
    key = fingerprint({"": _version(), "work": msgspec.json.encode([work.answers, work.macros])})
    stored_key, pieces = "", dict[int, str]()
    with contextlib.suppress(OSError, msgspec.DecodeError, UnicodeError):
        content = (folder / ANSWERS_CACHE).read_bytes()
        stored_key, pieces = msgspec.json.decode(content, type=tuple[str, dict[int, str]])
    if stored_key != key:
        pieces = _rendered(work)
        with contextlib.suppress(OSError):  # A full disk only makes the next look slower.
            write_atomically(folder / ANSWERS_CACHE, msgspec.json.encode([key, pieces]))
    return {number: Markup(html) for number, html in pieces.items()}


def _rendered(work: Work) -> dict[int, str]:
    from .markup import TOO_LONG, safe_html, unshown
    from .maths import Typesetter

    def html_of(part: Part) -> str:
        if part.kind in ("markdown", "html"):
            try:
                return safe_html(part.text, maths, is_markdown=part.kind == "markdown")
            except Exception:  # Each parser has errors of its own, and one cell must stop no class.
                return unshown("This is shown as typed, as it could not be read.") + html_of(
                    Part("printed", part.text)
                )
        if part.kind == "notice":
            return f"<p>{unshown(part.text)}</p>"
        text, is_cut = part.text[:LONGEST_TEXT], len(part.text) > LONGEST_TEXT
        inside = _highlighted(text) if part.kind == "code" else escape(text)
        return f'<pre class="{part.kind}">\n{inside}</pre>' + unshown(TOO_LONG) * is_cut

    pieces, maths = {}, Typesetter()
    for text in work.macros:
        html_of(Part("markdown", text))
    for number in sorted(work.answers):
        parts = work.answer(number)
        shown = parts[:MOST_PARTS] + [Part("notice", TOO_LONG)] * (len(parts) > MOST_PARTS)
        pieces[number] = "".join(map(html_of, shown)) + maths.glyphs()
    return pieces


def _highlighted(code: str) -> str:
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import PythonLexer

    return str(highlight(code, PythonLexer(), HtmlFormatter(nowrap=True)))

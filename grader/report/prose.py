"""A student's Markdown as HTML, with maths as MathML. Nothing in it can run or load anything."""

import re
from functools import cache
from html import escape, unescape
from typing import Any
from xml.etree.ElementTree import Element

from markupsafe import Markup

LONGEST_PROSE = 100_000
_LONGEST_FORMULA = 5000
_IMAGE = re.compile(r"data:image/(?:png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]+")
_ATTRIBUTES = """
    accent columnalign columnspacing display displaystyle fence form linethickness mathvariant
    maxsize minsize movablelimits rowspacing stretchy width
""".split()


def rendered(text: str) -> Markup:
    images: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        """Megabytes of image would slow the parser down."""
        images.append(match[0])
        return f"image-{len(images) - 1}"

    short = _IMAGE.sub(set_aside, text)
    if len(short) > LONGEST_PROSE:
        short = f"{short[:LONGEST_PROSE]}\n\n*The rest is too long to show. It is in work.json.*"
    return Markup(_markdown().render(short, {"images": images}))


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    markdown.use(
        dollarmath_plugin,
        allow_labels=False,
        double_inline=True,
        renderer=lambda tex, options: _formula(tex, options["display_mode"]),
    )
    markdown.use(amsmath_plugin, renderer=lambda tex: _formula(tex, True))
    markdown.add_render_rule("image", _image)
    return markdown


def _image(_: Any, tokens: list[Any], index: int, __: Any, environment: dict[str, Any]) -> str:
    source, label = str(tokens[index].attrGet("src")), escape(tokens[index].content)
    number, images = source.removeprefix("image-"), environment["images"]
    if number.isdecimal() and len(number) < 6 and int(number) < len(images):
        return f'<img src="{images[int(number)]}" alt="{label}">'
    return f"<em>[An image that was not handed in: {escape(source[:200])}]</em>"


def _formula(tex: str, is_block: bool) -> str:
    from latex2mathml.converter import convert_to_element

    # Macros can be made to expand without end.
    if len(tex) <= _LONGEST_FORMULA and not re.search(r"\\(def|(re)?new|Declare)", tex):
        tidy = re.sub(r"\\(begin|end)\{(aligned|align)\}", r"\\\1{align*}", tex)
        tidy = re.sub(r"\\(begin|end)\{equation\*?\}", "", tidy)
        try:
            return _mathml(convert_to_element(tidy, display="block" if is_block else "inline"))
        except Exception:  # Its errors share no base class.
            pass
    return f"<code>{escape(tex)}</code>"


def _mathml(element: Element) -> str:
    """Written out here, since the library's own output does not escape the text inside."""
    attributes = "".join(f' {k}="{escape(v)}"' for k, v in element.items() if k in _ATTRIBUTES)
    tag = element.tag if re.fullmatch("m[a-z]+", element.tag) else "mrow"
    inside = escape(unescape(element.text or "")) + "".join(map(_mathml, element))
    return f"<{tag}{attributes}>{inside}</{tag}>"

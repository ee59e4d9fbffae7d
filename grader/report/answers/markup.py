"""A student's Markdown or HTML, as HTML that is safe to show."""

import re
import secrets
from functools import cache
from html import escape
from typing import Any

import nh3
from bs4 import BeautifulSoup, Tag

from .formulas import Formula, split_formulas
from .maths import Typesetter

LONGEST_MARKUP = 200_000
TOO_LONG = "The rest is too long to show. It is in work.json."
_IMAGE_DATA = re.compile(r"data:image/(?:png|jpe?g|gif|webp|bmp|svg\+xml);base64,[A-Za-z0-9+/=]+")
_NEVER_SHOWN = "script iframe object embed video audio svg canvas form math".split()
_STYLES = """
    color background-color font-weight font-style font-family text-align text-decoration
    vertical-align
""".split()


def _safe_attribute(tag: str, name: str, value: str) -> str | None:
    if name == "class":
        return value if value == "unshown" else None
    if name == "href":  # A relative link would lead into the review pages.
        return value if value.startswith(("http://", "https://", "mailto:")) else None
    return None if name == "style" and re.search(r"url|image|\\", value, re.I) else value


_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"area", "map"} | {"font", "tfoot"},
    attributes={
        "*": {"align", "style", "class"},
        "a": {"href"},
        "font": {"color"},
        "img": {"src", "alt", "width", "height"},
        "ol": {"start"},
        "span": {"data-formula"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
    },
    attribute_filter=_safe_attribute,
    filter_style_properties=set(_STYLES),
)


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def unshown(what: str) -> str:
    return f'<em class="unshown">[{escape(what)}]</em>'


def safe_html(text: str, maths: Typesetter, *, is_markdown: bool) -> str:
    """Formulas and images' data are set aside under words that the text cannot hold."""
    word, images, formulas = f"aside{secrets.token_hex(8)}", list[str](), list[Formula]()

    def set_aside(value: Any, among: list[Any], kind: str) -> str:
        among.append(value)
        return f"{word}{kind}{len(among) - 1}x"

    text = _IMAGE_DATA.sub(lambda match: set_aside(match[0], images, "image"), text)
    ending = unshown(TOO_LONG) * (len(text) > LONGEST_MARKUP)
    text = text[:LONGEST_MARKUP]
    if is_markdown:
        pieces = split_formulas(text)
        text = "".join(p if isinstance(p, str) else set_aside(p, formulas, "tex") for p in pieces)
        text = _markdown().render(text)
        text = text.replace("<li>[x] ", "<li>\N{BALLOT BOX WITH CHECK} ")
        text = text.replace("<li>[ ] ", "<li>\N{BALLOT BOX} ")
    soup = BeautifulSoup(f"<div>{text}</div>", "html.parser")
    _name_what_is_left_out(soup, re.compile(rf"{word}image\d+x"))
    _mark_formulas(soup, re.compile(rf"{word}tex(\d+)x"), formulas)
    html = re.sub(rf"{word}tex(\d+)x", lambda m: escape(formulas[int(m[1])].source), str(soup))
    html = _CLEANER.clean(html)
    html = re.sub(
        r'<span data-formula="(\d+)"></span>', lambda m: maths.html(formulas[int(m[1])]), html
    )
    # By reference, a few bytes of text could repeat a large image without end.
    unused = dict(enumerate(images))
    return re.sub(rf"{word}image(\d+)x", lambda m: unused.pop(int(m[1]), "data:,"), html) + ending


def _name_what_is_left_out(soup: BeautifulSoup, is_embedded: re.Pattern[str]) -> None:
    def say(tag: Tag, what: str) -> None:
        tag.replace_with(BeautifulSoup(unshown(what), "html.parser"))

    if soup.select_one("table.dataframe"):  # Colab puts its own buttons and scripts around one.
        for tag in soup.find_all(["button", "script", "style"]):
            tag.extract()
    for tag in soup.find_all(True):
        del tag["data-formula"]
        source = str(tag.get("src", ""))
        if tag.name == "style" and "color" in str(tag.string):
            say(tag, "A style sheet, whose colours are not shown")
        elif tag.name in _NEVER_SHOWN:
            say(tag, f"An HTML <{tag.name}>, which is not shown")
        elif tag.name == "img" and not is_embedded.fullmatch(source):
            kind = "on the web, which is not loaded" if "//" in source else "that was not handed in"
            kind = "of a kind that cannot be shown" if source.startswith("data:") else kind
            say(tag, f"An image {kind}: {source[:100]}")


def _mark_formulas(soup: BeautifulSoup, aside: re.Pattern[str], formulas: list[Formula]) -> None:
    """Only in running text. In code or in an attribute, a formula goes back to what was typed."""
    for text in soup.find_all(string=aside) if formulas else ():
        if not text.find_parent(["code", "pre"]):
            text.replace_with(
                *(
                    soup.new_tag("span", attrs={"data-formula": piece}) if index % 2 else piece
                    for index, piece in enumerate(aside.split(text))
                )
            )

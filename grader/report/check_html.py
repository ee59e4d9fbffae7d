"""The public checks in a notebook. Colours are see-through, to suit light and dark themes."""

from html import escape

from .checklist import Item, State

_COLOURS: dict[State, str] = {
    "passed": "#1a7f37",
    "failed": "#cf222e",
    "waiting": "#9a6700",
    "to do": "#6e7781",
    "hidden": "#6e7781",
}
_BADGE = "color:white;border-radius:.3em;display:inline-block;width:4.5em;text-align:center"
_CODE = "font-family:monospace;white-space:pre-wrap;margin:.3em 0;padding:.5em;background:#8881"


def item_html(item: Item, *, in_full: bool) -> str:
    colour, failure = _COLOURS[item.state], item.failure
    badge = f'<span style="background:{colour};{_BADGE}">{item.state}</span>'
    line = f"{badge} <b>{escape(item.name)}</b> &nbsp;{escape(item.remark)}"
    parts = []
    if failure and item.state != "to do":
        parts += [f"<p><b>{escape(failure.name)}</b></p>", _block(failure.message)]
    if failure and failure.diagnosis:
        parts.append(f"<p><b>Likely cause:</b> {escape(failure.diagnosis)}</p>")
    if in_full and item.printed:
        parts += ["<p>Your code printed:</p>", _block(item.printed)]
    if parts:
        is_open = " open" if in_full and item.state != "waiting" else ""
        summary = f'<summary style="cursor:pointer;display:block">{line} &#9662;</summary>'
        line = f"<details{is_open}>{summary}{''.join(parts)}</details>"
    # The classes keep MathJax from reading a student's dollar signs.
    style = f"border-left:4px solid {colour};padding:.2em .7em;margin:.15em 0"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{line}</div>'


def paragraph(text: str) -> str:
    return f'<p style="margin:.4em 0">{escape(text)}</p>'


def _block(text: str) -> str:
    return f'<pre style="{_CODE}">{escape(text)}</pre>'

"""Staff's own labelled text, from a CSV file."""

from collections import Counter
from pathlib import Path

from ..errors import StaffError
from ..tables import read_table

_TEXTS, _LABELS = ["text", "sentence", "document", "review"], ["label", "class", "sentiment"]


def read_labelled_text(path: Path, *, classes: int, at_least: int) -> tuple[list[str], list[str]]:
    """The texts, and their labels in lower case."""
    table = read_table(path, _TEXTS + _LABELS, "the columns text and label")
    if not table.columns(_TEXTS) or not table.columns(_LABELS):
        raise StaffError(f"{path} needs the columns text and label.")
    texts = [table.value(row, *_TEXTS) for row in table.rows]
    labels = [table.value(row, *_LABELS).casefold() for row in table.rows]
    usual = [label for label, _ in Counter(filter(None, labels)).most_common(classes)]
    for row, text, label in zip(table.rows, texts, labels, strict=True):
        if not text or label not in usual:
            raise table.error(
                row, f"the label {label!r} is not one of {usual}." if text else "it has no text."
            )
    if len(usual) < classes or len(set(texts)) < at_least:
        raise StaffError(f"{path} needs {classes} different labels and {at_least} different texts.")
    return texts, labels

"""The tokenizer and the data. You may import this module in graded functions too."""

import json
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).parent / "data"
TOKEN = re.compile(r"[^\W_]+(?:['-][^\W_]+)*|\S")


class Corpus(NamedTuple):
    """Tokenised documents, a label for each, and the name of each label."""

    docs: list[list[str]]
    labels: list[int]
    class_names: list[str]


def tokenize(text: str) -> list[str]:
    """Lower-case words and punctuation marks. "Don't" stays one token."""
    return TOKEN.findall(text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


def load_sentiment(split: str = "train") -> Corpus:
    """Sentences from film reviews, 0 negative and 1 positive. `split` is "train" or "dev"."""
    return _load_corpus(f"sentiment-{split}")


def load_speeches(split: str = "train") -> Corpus:
    """Paragraphs by four US presidents. No speech is in both "train" and "dev"."""
    return _load_corpus(f"speeches-{split}")


@cache
def load_lexicon() -> dict[str, float]:
    """Words and emoticons, rated from -4 (very negative) to 4 (very positive)."""
    return dict(json.loads((DATA / "lexicon.json").read_bytes()))


def _load_corpus(name: str) -> Corpus:
    stored = json.loads((DATA / f"{name}.json").read_bytes())
    return Corpus([doc.split() for doc in stored["docs"]], stored["labels"], stored["class_names"])

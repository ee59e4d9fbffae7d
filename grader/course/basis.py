"""What each kind of decision rests on. It counts only for as long as all of that is unchanged."""

from ..kit.config import Config
from ..tables import squashed
from ..text import points
from .book import Upload
from .marks import Basis
from .summaries import Summary

WORK, CODE, ANSWER = "the work", "the code", "the answer"
QUESTION, POINTS = "the question", "the points on offer"
SCORE, FAILURES = "the automatic score", "what the checks say"
DOCUMENTS, DOUBTS = "the documents beside it", "what the downloads say"
MARKS, LATENESS = "the other marks", "the lateness"
NUMBER = "number"
"""Of the heading that a marked answer stood under. It may change freely."""
_DOCUMENTS = ".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".html"
ABOUT_THE_QUESTION = {QUESTION, POINTS}


def of_mark(config: Config, number: int, answer: str) -> Basis:
    written = config.written[number - 1]
    return {
        ANSWER: answer,
        QUESTION: squashed(written.title),
        POINTS: points(written.points, 6),
        NUMBER: str(number),
    }


def of_documents(upload: Upload | None) -> Basis:
    if upload is None or upload.files is None:
        return {}
    digests = map(upload.files.__getitem__, documents_in(upload))
    return {DOCUMENTS: " ".join(sorted(each[:16] for each in digests))}


def of_override(config: Config, name: str, summary: Summary) -> Basis:
    return {
        CODE: summary.code,
        SCORE: points(summary.scores.get(name)),
        FAILURES: summary.failures.get(name, ""),
        POINTS: points(config.questions[name], 6),
    }


def changed(then: Basis, now: Basis) -> list[str]:
    return [part for part, was in then.items() if part != NUMBER and now.get(part, was) != was]


def documents_in(upload: Upload | None) -> list[str]:
    """Files that may hold an answer, and that the review page does not show."""
    return [path for path in (upload and upload.files) or () if path.lower().endswith(_DOCUMENTS)]

"""What students and their work are called in the folder of results."""

import re
import unicodedata

from .roster import Person

# These lie beside the students' folders.
_TAKEN = {"code", "feedback"}
_OUR_ENDINGS = ".csv", ".html", ".json", ".sqlite", ".txt", ".zip"


def safe_name(text: str) -> str:
    name = re.sub(r"""[\x00-\x1f\x7f-\x9f/\\:*?"<>|\u202a-\u202e\ud800-\udfff]""", "_", text)
    name = name.encode()[:120].decode(errors="ignore").strip(" .").lstrip("-") or "_"
    return f"{name}_" if name.lower() in _TAKEN or name.lower().endswith(_OUR_ENDINGS) else name


def label_of(person: Person) -> str:
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", person.name))
    return "-".join(filter(None, ["-".join(words)[:40], person.id or person.email])).lower()

"""What newly given work does to that in the book. Earlier work never replaces later unasked."""

import re
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from ..errors import Rejected
from ..files import Files, fingerprint
from ..submission.files import Submission
from ..text import one_line, printable
from .book import Book, Upload, WorksheetRow
from .downloads import Handed
from .roster import Person
from .store import digest_of

OLDER_WORK = "Older work has come back"
NEWER_WORK = "The worksheet shows newer work"
UNREADABLE = "A later download could not be read"
REMOVED = "The worksheet shows no submission"
DRAFT = "A draft, not submitted"


class Arrivals:
    """For one run."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self.new_work: list[Callable[[], Files]] = []
        """Whose files the record has yet to keep."""
        # A worksheet may yet show either of these to have been the wrong choice.
        self._replaced: dict[str, Upload] = {}
        self._turned_away: dict[str, tuple[Upload, Submission]] = {}

    def from_download(self, source: Path, name: str, handed: Handed) -> None:
        submission, place = handed.called(name), str(source.resolve())
        new, old = self._read(submission, handed), self._book.uploads.get(name)
        news = _news_of(new)
        if old and _is_damaged(new) and not _is_damaged(old):
            old.doubts[UNREADABLE] = (
                f"{one_line(source.name)}: {new.unreadable and new.unreadable[1]}"
            )
            return
        is_repeat = old is not None and news in (old.seen_in.get(place), old.last_downloaded)
        # The place that held the present work now holds other work, so it has been updated.
        is_update = old is not None and old.seen_in.get(place) == old.last_downloaded
        if old is None or _is_damaged(old):
            self._put(name, new, submission)
        elif _is_same_work(old, new, submission):
            self._confirm(old, new, submission, is_repeat=is_repeat)
        elif is_repeat:  # Running the first command again must not undo what came after it.
            pass
        elif _is_earlier(new, old) and (not is_update or new.submitted or new.attachment):
            old.doubts[OLDER_WORK] = f"{one_line(source.name)} has earlier work than was graded."
            self._turned_away[name] = new, submission
        else:
            self._put(name, new, submission)
        kept = self._book.uploads[name]
        kept.seen_in, kept.runs = kept.seen_in | {place: news}, [*kept.runs, self._book.runs]
        if _is_same_work(kept, new, submission):
            kept.last_downloaded = news

    def by_name(self, submission: Submission, path: Path) -> None:
        """Work that is named on the command line counts, whatever came before it."""
        name, old = submission.name, self._book.uploads.get(submission.name)
        new = self._read(
            submission, Handed(old.platform, old.people) if old else Handed("plain", [Person(name)])
        )
        if old and _is_same_work(old, new, submission):
            self._confirm(old, new, submission, is_repeat=True)
            old.since = self._book.runs
        else:
            self._put(name, replace(new, is_named=True), submission)
        kept = self._book.uploads[name]
        kept.runs.append(self._book.runs)
        for place in filter(path.resolve().is_relative_to, kept.seen_in):  # It was edited there.
            kept.seen_in[place] = kept.last_downloaded = _news_of(new)
        self._undrop(name)

    def from_worksheet(self, name: str, row: WorksheetRow, *, is_repeat: bool) -> None:
        upload, time = self._book.uploads[name], row.modified
        known, before = _time_of(upload), self._replaced.get(name)
        if before and time and not _is_at_or_after(time, _time_of(before)):
            before.doubts[OLDER_WORK] = "A download came with a worksheet older than this work."
            self._book.uploads[name] = before
            return
        if known and not (time or is_repeat) and row.status.lower().startswith("no submission"):
            upload.doubts[REMOVED] = "It was taken back, or the worksheet is an old one."
        is_of_other_work = time in upload.earlier_times and time != upload.earlier_work.get(
            upload.fingerprint
        )
        if is_of_other_work or (known and not _is_at_or_after(time, known)):
            return  # An old worksheet.
        if known and time != known and name in self._turned_away:  # They went back to it.
            upload = self._put(name, *self._turned_away[name])
        elif time != known and (known or upload.is_named):
            upload.earlier_times += filter(None, [known])
            upload.doubts[NEWER_WORK] = f"It gives {time}, but no other files have come since."
        for cause in (DRAFT, REMOVED):
            upload.doubts.pop(cause, None)
        if re.search(r"(?i)\bdraft\b|not submitted|reopened", row.status):
            upload.doubts[DRAFT] = f'Moodle says "{one_line(row.status.partition(" - ")[0])}".'
        upload.worksheet = row

    def _read(self, submission: Submission, handed: Handed) -> Upload:
        upload = Upload(
            platform=handed.platform,
            people=handed.people,
            fingerprint="",
            since=self._book.runs,
            submitted=handed.submitted,
            is_marked_late=handed.is_marked_late,
            attachment=handed.attachment,
        )
        try:
            files = {path.partition("/")[2]: content for path, content in submission.read().items()}
        except Rejected as cause:
            upload.unreadable = "rejected", printable(str(cause))
        except OSError as error:
            upload.unreadable = "error", printable(f"It could not be read: {error}")
        else:
            upload.files = {
                printable(path): digest_of(each) for path, each in sorted(files.items())
            }
        upload.fingerprint = fingerprint({"": repr((upload.files, upload.unreadable)).encode()})
        return upload

    def _confirm(
        self, old: Upload, new: Upload, submission: Submission, *, is_repeat: bool
    ) -> None:
        """The same files again, which may have been handed in again."""
        lacks_files = old.files is None and new.files is not None
        if lacks_files:
            self.new_work.append(submission.read)
            old.files = new.files
        if not is_repeat and (lacks_files or not old.is_later_than(new)):
            old.platform, old.people, old.submitted = new.platform, new.people, new.submitted
            old.is_marked_late, old.attachment = new.is_marked_late, new.attachment
        for cause in (OLDER_WORK, UNREADABLE):
            old.doubts.pop(cause, None)

    def _put(self, name: str, new: Upload, submission: Submission) -> Upload:
        if new.files is not None:
            self.new_work.append(submission.read)
        if old := self._book.uploads.get(name):
            self._replaced[name] = old
            its_time = _time_of(old) * (NEWER_WORK not in old.doubts)
            new = replace(
                new,
                runs=[*old.runs],
                seen_in=old.seen_in,
                last_downloaded=old.last_downloaded,
                earlier_work=old.earlier_work | {old.fingerprint: its_time},
                doubts={cause: why for cause, why in old.doubts.items() if cause == DRAFT},
                earlier_times=[*old.earlier_times, *filter(None, [its_time])],
            )
        self._book.uploads[name] = new
        self._undrop(name)
        return new

    def _undrop(self, name: str) -> None:
        self._book.dropped_work = [each for each in self._book.dropped_work if each != name]


def _news_of(upload: Upload) -> str:
    return f"{upload.fingerprint} {upload.submitted} {upload.attachment} {upload.is_marked_late}"


def _time_of(upload: Upload) -> str:
    return upload.worksheet.modified if upload.worksheet else ""


def _is_at_or_after(time: str, other: str) -> bool:
    """A time that could not be read may be later than any."""
    are_read = all(re.match(r"\d{4}-\d\d-\d\dT", each) for each in (time, other))
    return time >= other if are_read else bool(time)


def _is_damaged(upload: Upload) -> bool:
    return upload.unreadable is not None and upload.unreadable[0] == "error"


def _is_same_work(old: Upload, new: Upload, submission: Submission) -> bool:
    if old.files is None and new.files is not None and not old.unreadable:
        return old.fingerprint == fingerprint(submission.read())  # As format 1 knew it.
    return (old.files, old.unreadable) == (new.files, new.unreadable)


def _is_earlier(new: Upload, old: Upload) -> bool:
    if (new.submitted and old.submitted) or (new.attachment and old.attachment):
        return old.is_later_than(new)
    return new.fingerprint in old.earlier_work

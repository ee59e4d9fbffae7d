"""A class's results and decisions, taken together."""

from collections.abc import Iterable
from pathlib import Path

from ..text import points
from . import basis
from .book import Book, Student
from .grades import TIMES, Grade
from .judgements import Judgement, judge
from .marks import TOTAL, Basis, Entry, Kind, Marks
from .platforms import excused_ids
from .summaries import MISSING, Summaries, Summary


class Gradebook:
    """Works each grade out once, and again when something that it rests on has changed."""

    def __init__(self, out: Path, book: Book, entries: Iterable[Entry]) -> None:
        self.out, self.book, self.config = out, book, book.config
        self.marks, self._summaries = Marks(book.renamed), Summaries(out)
        self.marks.extend(entries)
        self._excused, self._known = excused_ids(book), dict[str, Grade]()
        self.members: dict[str, list[Student]] = {}
        for student in book.students:
            self.members.setdefault(student.work, []).append(student)
        self._priced_as = self._follow_prices()

    def extend(self, entries: list[Entry]) -> None:
        """Takes in later decisions."""
        self.marks.extend(entries)
        for entry in entries:
            if not entry.is_about_one_work:
                self._known.clear()
            for student in self.members.get(
                self.book.renamed.get(entry.subject, entry.subject), ()
            ):
                self._known.pop(student.key, None)
        if (priced_as := self._follow_prices()) != self._priced_as:
            self._priced_as = priced_as
            self._known.clear()

    def _follow_prices(self) -> dict[tuple[str, str], str]:
        """New inputs or a reworded hint give a group another key. Its members tell the old one."""
        found = {}
        for entry in self.marks.in_groups():
            name, members = entry.question, self.members.get(entry.subject)
            summary = self.summary_of(members[0]) if members else MISSING
            loss = summary.losses.get(name)
            if loss and loss.group and loss.group != entry.group:
                is_same = entry.basis == basis.of_override(self.config, name, summary)
                if is_same and not self.price(name, loss.group).entry:
                    found[name, loss.group] = entry.group
        return found

    def summary_of(self, student: Student) -> Summary:
        if not (name := student.submission):
            return MISSING
        return self._summaries.of(name, self.book.uploads[name], self.book.checks)

    def grades(self) -> list[Grade]:
        return [self.grade(student) for student in self.book.students]

    def unclaimed(self) -> list[str]:
        """Work that has decisions, and belongs to nobody in the class as it is now."""
        judged = {entry.subject for entry in self.marks.log if entry.kind not in ("item", "price")}
        return sorted(judged - self.members.keys() - {*self.book.dropped_work})

    def grade(self, student: Student) -> Grade:
        summary, known = self.summary_of(student), self._known.get(student.key)
        if known is None or known.summary is not summary:
            known = self._known[student.key] = self._work_out(student, summary)
        return known

    def _work_out(self, student: Student, summary: Summary) -> Grade:
        config, work = self.config, student.work
        upload = self.book.uploads.get(student.submission or "")
        version = upload.fingerprint if upload else ""
        members = self.members.get(work, [student])
        people = [each for member in members for each in member.identifiers]

        def decided(kind: Kind, question: str, now: Basis) -> Judgement:
            return judge(
                self.marks, self.marks.standing(kind, work, question, people), lambda _: now
            )

        known_time = student.submitted.isoformat() if student.submitted else ""
        timed = {basis.WORK: version, "the time that the download gives": known_time}
        doubts = (upload.doubts if upload else {}) | summary.doubts
        for member in members:
            doubts |= member.doubts
        groups = {
            name: self._priced_as.get((name, loss.group), loss.group)
            for name, loss in summary.losses.items()
            if loss.group
        }
        parts = (
            config,
            student,
            summary,
            version,
            bool(self._excused) and not student.problem and student.id in self._excused,
            [self.mark(work, number, summary) for number in range(1, len(config.written) + 1)],
            {
                name: decided("override", name, basis.of_override(config, name, summary))
                for name in self.marks.questions("override", work)
                if name in config.questions
            },
            groups,
            {name: price for name in groups if (price := self.price(name, groups[name])).entry},
            {
                name: decided("lateness", name, now)
                for name, now in zip(TIMES, (timed, {}, timed), strict=True)
            },
            {
                cause: (
                    message,
                    decided("acceptance", cause, {basis.WORK: version, "why": message}),
                )
                for cause, message in doubts.items()
            },
        )
        grade = Grade(*parts, Judgement({}))
        if TOTAL not in self.marks.questions("override", work):
            return grade
        return Grade(*parts, decided("override", TOTAL, grade.total_basis))

    def price(self, question: str, group: str) -> Judgement:
        now = {basis.POINTS: points(self.config.questions.get(question), 6)}
        return judge(self.marks, self.marks.standing("price", group, question), lambda _: now)

    def mark(self, work: str, number: int, summary: Summary) -> Judgement:
        def basis_of(entry: Entry | None) -> Basis:
            answer = summary.answers.get(number, "")
            if entry and summary.status == "pending":  # Its answers are not known yet.
                answer = entry.basis.get(basis.ANSWER, "")
            elif entry and answer != entry.basis.get(basis.ANSWER):
                # After a question has moved, its answer may still stand under the old number.
                answer = (
                    summary.answers.get(int(entry.basis.get(basis.NUMBER, number)), "") or answer
                )
            return basis.of_mark(self.config, number, answer) | documents

        documents = basis.of_documents(self.book.uploads.get(work))
        standing = self.marks.standing("mark", work, self.book.written_keys[number - 1])
        return judge(self.marks, standing, basis_of)

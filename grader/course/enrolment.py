"""Works out a class's students from its roster and its uploads. Nobody is dropped or guessed."""

import re
from collections import Counter

from ..text import listed, one_line
from .arrivals import OLDER_WORK
from .book import Book, Student, Upload
from .deadlines import apply_deadlines
from .names import label_of, safe_name
from .roster import Directory, Person, name_words

LEFT = "A member of the group has later work"
Claims = dict[Person, list[str]]


def enrol(book: Book, *, with_times: bool = True) -> None:
    students, earlier = _students(book), book.students
    book.students = list(students.values())
    if with_times:
        apply_deadlines(book, students)
    _follow(book, earlier)


def people_of(book: Book) -> list[Person]:
    return list(_students(book))


def _students(book: Book) -> dict[Person, Student]:
    uploads = {name: each for name, each in book.uploads.items() if name not in book.dropped_work}
    claims, problems, suspects = _claims(book.roster, uploads)
    dropped = Directory(book.dropped)
    students, left = dict[Person, Student](), dict[str, str]()
    for person, names in claims.items():
        if book.dropped and dropped.like(person):
            continue
        names, others = _latest(names, uploads)
        if len(names) > 1:  # Which one counts is for a TA to say.
            for name in names:
                twin, problem = (
                    Person(person.name, person.id, person.email),
                    f"One student has {listed(names)}.",
                )
                students[twin] = _student(twin, name, uploads[name], problem)
            suspects[person], names = names, []
        own = next(iter(names), None)
        students[person] = _student(person, own, uploads.get(own or ""), problems.get(person))
        students[person].possible_work = suspects.get(person, [])
        for other in others if own else ():
            left[other] = students[person].name
            if uploads[other].since > max(uploads[own or ""].runs, default=0):
                students[person].doubts[OLDER_WORK] = f"{other} is earlier work than was graded."
    for student in (each for each in students.values() if each.submission in left):
        student.doubts[LEFT] = f"{left[student.work]} has handed in later work without them."
    sharers, keys = Counter(student.submission for student in students.values()), Counter[str]()
    for student in sorted(students.values(), key=lambda student: student.submission is None):
        if student.submission and sharers[student.submission] == 1:
            student.key = student.submission
        keys[student.key.casefold()] += 1
        if (count := keys[student.key.casefold()]) > 1:
            student.key += f"-{count}"
    return students


def _latest(names: list[str], uploads: dict[str, Upload]) -> tuple[list[str], list[str]]:
    """Of one student's uploads: the latest, with any that came beside it, and the others."""

    def outranks(one: Upload, other: Upload) -> bool:
        is_one_folder = one.platform == "plain" and one.seen_in.keys() & other.seen_in.keys()
        if is_one_folder or {*one.runs} & {*other.runs}:  # The one that is still there counts.
            return max(one.runs) > max(other.runs)
        return one.is_later_than(other)

    others = [n for n in names if any(outranks(uploads[m], uploads[n]) for m in names if m != n)]
    latest = [name for name in names if name not in others]
    return (latest, others) if latest else (names, [])


def _claims(
    people: list[Person] | None, uploads: dict[str, Upload]
) -> tuple[Claims, dict[Person, str], Claims]:
    """Each person's uploads, why some authors are not on the roster, and who they may be."""
    roster, claims = Directory(people or []), dict[Person, list[str]]()
    claims |= {person: [] for person in roster.people}
    problems, suspects = dict[Person, str](), dict[Person, list[str]]()
    strangers: dict[str, Person] = {}
    for name, upload in sorted(uploads.items(), key=lambda each: -each[1].since):
        for author in upload.people:
            found, is_group = _identify(author, upload, roster)
            if len(found) != 1 and not is_group:
                for person in found:
                    suspects.setdefault(person, []).append(name)
                several = f"It could be {listed(map(label_of, found))}." if found else ""
                # With no roster to go by, a later upload under the same id is the same student's.
                keys = [each.casefold() for each in author.identifiers]
                known = next((strangers[key] for key in keys if key in strangers), None)
                is_later = known and not {*uploads[claims[known][0]].runs} & {*upload.runs}
                found = [known if known and is_later else author]
                strangers |= dict.fromkeys(keys, found[0])
                if people is not None:
                    problems[found[0]] = several or "It is not on the roster."
            for person in found:
                claims.setdefault(person, []).append(name)
    # The roster's order, and then that in which work first came.
    order = {name: position for position, name in enumerate(uploads)}
    others = sorted(claims.keys() - {*roster.people}, key=lambda p: (order[claims[p][0]], str(p)))
    return {person: claims[person] for person in (*roster.people, *others)}, problems, suspects


def _identify(author: Person, upload: Upload, roster: Directory) -> tuple[list[Person], bool]:
    """Who on the roster this may be, and whether they are a group that shares the work."""
    if upload.platform in ("plain", "gradescope"):
        return roster.like(author), False
    holders = roster.with_main_id(author.id) if author.id else []
    # Both platforms drop punctuation from a group's name, so it may fit several groups.
    members = roster.in_group(author.name)
    if upload.platform == "canvas" and holders:
        members = [each for each in members if each.group == holders[0].group] or members
    elif upload.platform == "moodle":
        members = [each for each in members if _in_moodle(each.group) == _in_moodle(author.name)]
    if members:
        return members, len({each.group for each in members}) == 1
    if upload.platform == "canvas":
        return holders, False
    # Moodle numbers groups and participants separately, so a number alone could be another's.
    words = {*name_words(author.name)}
    fitting = (p for p in holders if not p.name or words & {"participant", *name_words(p.name)})
    return list(fitting), False


def _in_moodle(name: str) -> list[str]:
    """A name as Moodle puts it into a file's."""
    return re.sub(r"""[:'&<>"`|/\\]""", "", name).replace("_", " ").casefold().split()


def _student(
    person: Person, name: str | None, upload: Upload | None, problem: str | None
) -> Student:
    is_from_canvas = upload and upload.platform == "canvas" and person.id.isdecimal()
    return Student(
        name=one_line(str(person)),
        id=one_line(person.id),
        email=one_line(person.email),
        key=safe_name(label_of(person)),
        submission=name,
        problem=problem and one_line(problem),
        canvas_id=person.id if is_from_canvas and not problem else None,
        submitted=upload.submitted if upload else None,
        is_marked_late=upload.is_marked_late if upload else None,
    )


def _follow(book: Book, earlier: list[Student]) -> None:
    """A new partner, a new name or late work changes what work is called, and must lose no mark."""
    for student in (each for each in earlier if not each.problem):
        book.filed_under |= dict.fromkeys(student.identifiers, student.work)
    current = {student.work for student in book.students}
    moved = {
        old: student.work
        for student in book.students
        for old in map(book.filed_under.get, student.identifiers)
        if old and old not in current and not student.problem
    }
    carried = {old: moved.get(new, new) for old, new in book.renamed.items()}
    book.renamed = {old: new for old, new in (carried | moved).items() if old not in current}

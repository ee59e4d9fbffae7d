"""Synthetic classes, as each platform hands them to a TA."""

import csv
import io
import random
import shutil
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

from grader.course.current import Current
from grader.course.marks import Entry
from grader.files import zipped
from grader.report.pages import by_submission

from .support import ROOT, SIGMOID, as_files, markdown, notebook, write

DUE = datetime(2027, 2, 1, 23, 59, tzinfo=timezone(timedelta(hours=-8)))
POLICY = f"\n[late]\ndue = {DUE.isoformat()}\ngrace_minutes = 15\nrate_per_day = 0.1\ncap = 0.3\n"
DERIVATIVE = (
    "from activations import sigmoid\ndef sigmoid_derivative(z): return sigmoid(z) * sigmoid(-z)"
)
WORK = [
    ({"hw.py": SIGMOID}, 3),
    ({"my_hw 2.ipynb": notebook(SIGMOID, markdown("## Answer 1\nBecause $x^2$."))}, 3),
    ({"activations.py": SIGMOID, "more.py": DERIVATIVE}, 5),
    ({"hw.py": SIGMOID.replace("-z", "z")}, 0),
    ({"hw.pdf": "%PDF-1.7"}, None),
]


@dataclass
class Pupil:
    name: str
    id: str
    files: dict
    auto: float | None
    hours_late: float

    @property
    def submitted(self):
        return DUE + timedelta(hours=self.hours_late)

    @property
    def kept(self):
        return {-5: 1, 0.2: 1, 3: 0.9, 30: 0.8, 200: 0.7}[self.hours_late]


def pupils(count, seed=0):
    """Many share a name, and every twentieth hands nothing in."""
    rng = random.Random(seed)
    given, family = (
        ["Ada", "Zoë", "José", "Mei", "Mary-Jo"],
        ["Quill", "O'Neil", "van Dam", "Okafor"],
    )
    return [
        Pupil(
            f"{rng.choice(given)} {rng.choice(family)}",
            str(4000 + number),
            *(({}, None) if number % 20 == 19 else rng.choices(WORK, [4, 4, 2, 2, 1])[0]),
            rng.choice([-5, -5, -5, 0.2, 3, 30, 200]),
        )
        for number in range(count)
    ]


def course(folder, policy=POLICY):
    """The assignment, with a late policy."""
    for part in ("assignment", "reference"):
        shutil.copytree(ROOT / part, folder / part)
    with open(folder / "assignment/assignment.toml", "a") as settings:
        settings.write(policy)
    return folder


def as_csv(rows):
    csv.writer(buffer := io.StringIO()).writerows(rows)
    return buffer.getvalue().encode()


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8"))))


def canvas(people):
    files, roster = (
        {},
        [
            [
                "Student",
                "ID",
                "SIS User ID",
                "SIS Login ID",
                "Section",
                "nb-lr (7731)",
                "Final Score",
            ]
        ],
    )
    roster += [
        ["", "", "", "", "", "Manual Posting", ""],
        ["    Points Possible", "", "", "", "", "100.00", "(read only)"],
    ]
    for number, p in enumerate(people):
        given, family = p.name.split(" ", 1)
        start = "".join(filter(str.isalpha, family + given)).lower() + "_LATE" * (p.hours_late > 0)
        for name, content in p.files.items():
            files[f"{start}_{p.id}_{90000 + number}_{name.replace('.py', '-1.py')}"] = content
        roster.append([f"{family}, {given}", p.id, f"00{number}", f"u{number}", "A", "", ""])
    return files, roster


def moodle(people):
    files = {
        f"{p.name}_{p.id}_assignsubmission_file{'/_'[int(p.id) % 2]}{name}": content
        for p in people
        for name, content in p.files.items()
    }
    roster = [
        [
            "Identifier",
            "Full name",
            "Email address",
            "Status",
            "Grade",
            "Maximum Grade",
            "Last modified (submission)",
            "Last modified (grade)",
        ]
    ]
    for p in people:
        when = p.submitted.strftime("%A, %d %B %Y, %I:%M %p") if p.files else "-"
        roster.append(
            [
                f"Participant {p.id}",
                p.name,
                f"s{p.id}@example.org",
                "Submitted for grading",
                "",
                "50.00",
                when,
                "-",
            ]
        )
    return files, roster


def gradescope(people):
    files, records = {}, ["---"]
    for p in (p for p in people if p.files):
        files |= {
            f"assignment_1_export/submission_9{p.id}/{name}": content
            for name, content in p.files.items()
        }
        records += [
            f"submission_9{p.id}:",
            "  :submitters:",
            f'  - :name: "{p.name}"',
            f"    :sid: '0{p.id}'",
            f"    :email: s{p.id}@example.org",
        ]
        records += [
            f"  :created_at: {p.submitted.astimezone(timezone.utc):%Y-%m-%d %H:%M:%S}.000000000 Z",
            "  :score: 0.0",
            "...",
        ]
    files["assignment_1_export/submission_metadata.yml"] = "\n".join(records)
    return files, [
        ["Name", "SID", "Email"],
        *([p.name, p.id, f"s{p.id}@example.org"] for p in people),
    ]


def download(folder, platform, people):
    files, roster = platform(people)
    return write(folder, {"download.zip": zipped(as_files(files)), "roster.csv": as_csv(roster)})


def mark_everything(out, points=1):
    current = Current.open(out, None)
    gradebook = current.gradebook()
    marks = [
        Entry(
            kind="mark",
            subject=grade.student.work,
            question=key,
            points=points,
            basis=mark.basis,
            who="ta",
        )
        for grade in by_submission(gradebook.grades())
        if grade.student.submission
        for key, mark in zip(gradebook.book.written_keys, grade.written, strict=True)
    ]
    current.store.save(None, marks)

"""A TA's folder for the starter assignment, driven through the commands and the review page."""

import io
import os
import pickle
import shutil
import signal
import sys
import tempfile
import traceback
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from datetime import timedelta
from importlib import import_module
from urllib.parse import quote

from bs4 import BeautifulSoup

from grader.cli.main import main
from grader.course.current import Current
from grader.files import ENGINE, zipped
from grader.review.app import create_app
from grader.review.desk import Desk

from .downloads import DUE, as_csv, rows_of
from .support import as_files, write

RIGHT = (ENGINE / "examples/bigrams/reference/bigrams.py").read_text()
PADS_ONLY = "def pad_sentence(words): return ['<s>', *words, '</s>']"
PEOPLE = {"4001": "Ada Quill", "4002": "Bo Tan", "4003": "Cy Vale"}
# Imported once here, and not again by each forked command.
for module in "cli.grade cli.grade_class grade.jobs authoring.drawing report.answers.maths".split():
    import_module(f"grader.{module}")
_STEPS = "os.rename", "os.remove", "sqlite3.connect"


def work(code=RIGHT, answer="Because."):
    return {
        "hw.py": code,
        "answers.md": f"# Answer 1\n{answer}" if isinstance(answer, str) else answer,
    }


def forked(action, folder, killed_at=None):
    """In a process of its own, which is killed as it begins its nth step on the disk."""
    with tempfile.TemporaryFile() as outcome:
        if (child := os.fork()) == 0:
            try:
                steps, own = iter(range(10**6)), os.getpid()

                def count(event, _):
                    if event in _STEPS and os.getpid() == own and next(steps) == killed_at:
                        os.kill(own, signal.SIGKILL)

                os.chdir(folder)
                os.environ["COLUMNS"] = "300"
                sys.addaudithook(count)
                pickle.dump(action(), outcome)
                outcome.flush()
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(0)
        was_killed = os.WIFSIGNALED(os.waitpid(child, 0)[1])
        outcome.seek(0)
        return None if was_killed else pickle.load(outcome)


class Week:
    def __init__(self, folder, starter, policy=""):
        self.folder, self.out = shutil.copytree(starter, folder), folder / "out"
        self.settings = folder / "assignment/assignment.toml"
        self.settings.write_text(self.settings.read_text() + policy)
        self._downloads = 0

    def edit(self, *changes):
        text = self.settings.read_text()
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        self.settings.write_text(text)

    def run(self, *arguments, expect=0, killed_at=None):
        """What it said, or None if it was killed."""

        def command():
            said = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
            with redirect_stdout(said), redirect_stderr(said):
                return main(list(map(str, arguments))), said.buffer.getvalue().decode()

        if (ended := forked(command, self.folder, killed_at)) is None:
            return None
        assert ended[0] == expect, ended[1]
        return ended[1]

    def grade(self, *arguments, **options):
        return self.run("grade", "--out", "out", *arguments, **options)

    def file(self, name, content):
        write(self.folder, {name: as_csv(content) if isinstance(content, list) else content})
        return name

    def _download(self, files):
        self._downloads += 1
        return "--class", self.file(f"download{self._downloads}.zip", zipped(as_files(files)))

    def canvas(self, works, late=(), name="someone"):
        start = 9000 + 10 * self._downloads
        return self._download(
            {
                f"{name}{'_LATE' * (id in late)}_{id}_{start + number}_{file}": content
                for id, files in works.items()
                for number, (file, content) in enumerate(files.items())
            }
        )

    def moodle(self, works):
        return self._download(
            {
                f"{PEOPLE.get(key, '')}{'_' * (key in PEOPLE)}{key}_assignsubmission_file/{name}": content
                for key, files in works.items()
                for name, content in files.items()
            }
        )

    def gradescope(self, works, hours_late=None, names=PEOPLE):
        files = {f"submission_{id}/{k}": v for id, each in works.items() for k, v in each.items()}
        files["submission_metadata.yml"] = "".join(
            f"submission_{id}:\n  :submitters:\n  - :name: {names[id]}\n    :sid: '{id}'\n"
            f"  :created_at: {DUE + timedelta(hours=(hours_late or {}).get(id, -5))}\n"
            for id in works
        )
        return self._download(files)

    def gradebook(self, maximum="20.00", cells=None, names=PEOPLE, column="bigrams (77)"):
        rows = [["Student", "ID", "SIS Login ID", "Section", column]]
        rows += [["    Points Possible", "", "", "", maximum]]
        rows += [[name, id, f"u{id}", "A", (cells or {}).get(id, "")] for id, name in names.items()]
        return "--roster", self.file("gradebook.csv", rows)

    def worksheet(self, **columns):
        """Each further column gives its cells by id."""
        usual = {
            "Status": "Submitted for grading",
            "Grade": "",
            "Maximum Grade": "20.00",
            "Last modified (submission)": "Monday, 1 February 2027, 9:00 AM",
            "Last modified (grade)": "-",
        }
        titles = list(usual | columns)
        rows = [
            [
                f"Participant {id}",
                name,
                *(columns.get(t, {}).get(id, usual.get(t, "")) for t in titles),
            ]
            for id, name in PEOPLE.items()
        ]
        return "--roster", self.file("worksheet.csv", [["Identifier", "Full name", *titles], *rows])

    @contextmanager
    def review(self, who="kim", out=None):
        desk = Desk(Current.open(out or self.out, None), who)
        try:
            yield Page(desk)
        finally:
            desk.close()

    def mark(self, points=2, ids=None, number=1):
        with self.review() as page:
            for student in page.desk.gradebook.book.students:
                if student.submission and (ids is None or student.id in ids):
                    page.mark(student.id or student.name, points, number)

    def rows(self):
        return {row["id"] or row["student"]: row for row in rows_of(self.out / "grades.csv")}

    def finals(self):
        return {id: float(row["score"]) for id, row in self.rows().items() if row["score"]}

    def for_canvas(self):
        _, *rows = rows_of(self.out / "canvas.csv")
        return {row["ID"]: float([*row.values()][-1]) for row in rows}

    def for_moodle(self):
        rows = rows_of(self.out / "moodle.csv")
        return {row["Identifier"][-4:]: float(row["Grade"]) for row in rows if row["Grade"]}

    def snapshot(self):
        return {path: path.read_bytes() for path in self.out.rglob("*") if path.is_file()}


class Page:
    """Fills in the review page's forms as they are served."""

    def __init__(self, desk):
        self.desk, self.client = desk, create_app(desk, "token").test_client()
        self.client.get("/?token=token")

    def get(self, path):
        response = self.client.get(path)
        assert response.status_code == 200, response.text
        return response.text

    def _work(self, id):
        self.desk.refresh()
        return quote(
            next(s.work for s in self.desk.gradebook.book.students if id in (s.id, s.name))
        )

    def form(self, path, selector):
        """Its address, and its hidden fields."""
        form = BeautifulSoup(self.get(path), "html.parser").select_one(selector)
        return form["action"], {e["name"]: e["value"] for e in form.select("[type=hidden]")}

    def submit(self, path, selector, fields, expect=200):
        action, hidden = self.form(path, selector)
        return self.post(action, hidden | fields, expect)

    def post(self, path, fields, expect=200):
        response = self.client.post(path, data={"token": "token"} | fields)
        assert response.status_code == expect, response.text
        return response.json

    def mark(self, id, points, number=1):
        self.submit(f"/answers/{number}/{self._work(id)}", "#mark", {"points": points})

    def override(self, id, question, points):
        path = f"/students/{self._work(id)}"
        if points is None:
            return self.submit(path, f'form:has([aria-label="Withdraw: {question}"])', {})
        fields = {"question": question, "points": points, "text": "Agreed"}
        return self.submit(path, "#override", fields)

    def set_time(self, id, which, moment):
        return self.submit(f"/students/{self._work(id)}", f"#{which}", {"moment": moment})

    def choices(self, label, id=None, cause=""):
        path = f"/students/{self._work(id)}" if id else f"/?cause={quote(cause)}"
        return self.form(path, f'form:has([name=choices]):-soup-contains("{label}")')[1]["choices"]

    def press(self, label, id=None, cause=""):
        self.post("/settle", {"choices": self.choices(label, id, cause)})

"""Times the marking pages in Chromium on a large synthetic class, and counts the groups."""

import random
import shutil
import statistics
import time

from msgspec.structs import replace

from grader.course.current import Current
from grader.course.enrolment import enrol
from grader.course.groups import groups_of
from grader.course.roster import Person
from grader.course.store import RECORD_FILE, Store
from grader.grade.work import read_work, write_work
from grader.submission.outputs import Part

from ..browsing import chromium, ready, reviewing, visit
from ..derivations import DERIVATIONS
from ..support import ROOT, cli, write
from .commands import once
from .synthetic import synthetic_class


def marking(kit, folder, options):
    shutil.rmtree(folder := folder / "marking", ignore_errors=True)
    works = {each.file: each.content.encode() for each in synthetic_class(kit, 100, options.seed)}
    cli("grade", "--class", write(folder / "class", works), "--out", folder / "small", cwd=ROOT)
    found = groups_of(Current.open(folder / "small", None).gradebook().grades())
    sizes = [len(group.members) for groups in found.values() for group in groups]
    print(f"{len(sizes)} decisions cover the {sum(sizes)} failing functions of the class of 100.")
    with_answers(enlarged(folder / "small", folder / "out", 3000), random.Random(options.seed))
    print(f"3,000 students: the first export takes {once('export', folder / 'out'):.0f} s.")
    time_pages(folder, max(found, key=lambda question: len(found[question])))


def enlarged(small, large, size):
    """The same results under other names."""
    book = Store(small / RECORD_FILE).book()
    originals, book.uploads, book.students = list(book.uploads.items()), {}, []
    for i in range(size):
        name, upload = originals[i % len(originals)]
        book.uploads[f"p{i}"] = replace(upload, people=[Person(f"Synthetic {i}", str(i))])
        shutil.copytree(small / name, large / f"p{i}")
    enrol(book)
    Store.create(large / RECORD_FILE, book)
    return large


def with_answers(out, rng):
    """Each student gets five answers, with about ten formulas in all."""
    texts = [text for _, text in DERIVATIONS.values()]
    for path in sorted(out.glob("*/work.json")):
        work = read_work(path.parent)
        work.answers = {
            n: [Part("markdown", f"{rng.choice(texts)}\n\n{rng.random()}")] for n in range(1, 6)
        }
        write_work(path.parent, work)


def time_pages(folder, question):
    def timed(action):
        ready(page)
        started = time.perf_counter()
        with page.expect_navigation():
            action()
        return time.perf_counter() - started

    started = time.perf_counter()
    with reviewing(folder) as address, chromium() as browser:
        print(f"review starts: {time.perf_counter() - started:.2f} s")
        visit(page := browser.new_page(), address)
        for path in ("", f"mistakes/{question}", "students/p7", "answers/1/p7"):
            visit(page, address, path)
            print(f"/{path}: {statistics.median(timed(page.reload) for _ in range(3)):.2f} s")
        marks = []
        for _ in range(15):
            time.sleep(1)  # The time to read an answer, in which the pages are being written.
            marks.append(timed(lambda: page.keyboard.press("f")))
        print(
            f"from a mark to the next answer: {statistics.median(marks):.2f} s, at most {max(marks):.2f} s"
        )

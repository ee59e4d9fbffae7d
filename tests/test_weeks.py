"""Random grading weeks, against a small model of what each student has earned."""

import copy
import math
import os
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from grader.course.marks import TOTAL
from grader.course.store import Store

from .downloads import POLICY
from .week import PADS_ONLY, PEOPLE, RIGHT, Week, forked, work

# What each earns on count_bigrams, and on the other two questions.
EARNS = {RIGHT: (4, 14), PADS_ONLY: (0, 2)}
students = st.sampled_from(list(PEOPLE))
uploads = st.tuples(st.sampled_from(list(EARNS)), st.sampled_from("AB"), st.sampled_from([0, 20]))
kills = st.none() | st.integers(0, 40)


@dataclass
class Model:
    worth: int = 2
    graded_worth: int = 2
    rate: float = 0.1
    works: dict = field(default_factory=dict)
    hours_late: dict = field(default_factory=dict)
    extra_days: dict = field(default_factory=dict)
    dropped: set = field(default_factory=set)
    # Each decision is its points, and then what it rested on.
    marks: dict = field(default_factory=dict)
    overrides: dict = field(default_factory=dict)
    totals: dict = field(default_factory=dict)

    def share(self, id):
        hours = self.hours_late.get(id, 0) - 24 * self.extra_days.get(id, 0)
        return min(0.3, round(self.rate * max(0, math.ceil(hours / 24)), 6))

    def under_the_total(self, id):
        decided = [each.get(id, [None])[0] for each in (self.marks, self.overrides)]
        given = sorted(each for each in decided if each is not None)
        return self.works.get(id), self.worth, given, self.share(id)

    def final(self, id):
        if id in self.dropped or (id in self.works and self.worth != self.graded_worth):
            return None
        if id in self.totals:
            points, basis = self.totals[id]
            return points if basis == self.under_the_total(id) else None
        if id not in self.works or id not in self.marks:
            return None
        code, answer = self.works[id]
        mark, basis = self.marks[id]
        counted, for_code = self.overrides.get(id, (EARNS[code][0], code))
        if mark is None or basis != (answer, self.worth) or for_code != code:
            return None
        return (counted + EARNS[code][1] + mark) * (1 - self.share(id))

    def sheets(self):
        finals = {id: score for id in PEOPLE if (score := self.final(id)) is not None}
        on_scale = {id: 10 * score / (18 + self.worth) for id, score in finals.items()}
        return pytest.approx(finals, abs=1e-4), pytest.approx(on_scale, abs=0.0051)


def is_graded(machine):
    return machine.model.worth == machine.model.graded_worth


class Weeks(RuleBasedStateMachine):
    def __init__(self, starter, tmp_path):
        super().__init__()
        self.week = Week(Path(tempfile.mkdtemp(dir=tmp_path), "week"), starter, POLICY)
        self.model, self.names, self.decisions = Model(), dict(PEOPLE), 0

    def decisions_stored(self):
        return len(Store(self.week.out / "marks.sqlite").entries())

    def is_never_wrong(self, *models):
        """After a kill, a sheet is missing, or is that of one of these."""
        readers = {"grades.csv": self.week.finals, "canvas.csv": self.week.for_canvas}
        for index, (name, read) in enumerate(readers.items()):
            if (self.week.out / name).exists():
                assert read() in [model.sheets()[index] for model in models]

    def grade(self, before, *arguments, kill=None):
        self.model.graded_worth = self.model.worth
        if kill is not None and self.week.grade(*arguments, killed_at=kill) is None:
            self.is_never_wrong(before, self.model)
            self.week.run("export", "out")
            for id, score in self.week.finals().items():
                assert pytest.approx(score, abs=1e-4) in (before.final(id), self.model.final(id))
        self.week.grade(*arguments)

    def hand_in(self, handed):
        for id, (code, answer, hours) in handed.items():
            self.model.works[id] = code, answer
            self.model.hours_late[id] = self.model.hours_late.get(id, -5) + hours
        works = {id: work(*self.model.works[id]) for id in handed}
        return self.week.gradescope(works, self.model.hours_late, self.names)

    @initialize(handed=st.dictionaries(students, uploads, min_size=2))
    def begin(self, handed):
        self.week.grade(*self.hand_in(handed), *self.week.gradebook("10"))
        for id in handed:
            self.mark(id, 2, None)

    @rule(handed=st.dictionaries(students, uploads, min_size=1), roster=st.booleans(), kill=kills)
    def download(self, handed, roster, kill):
        before, options = copy.deepcopy(self.model), self.week.gradebook("10", names=self.names)
        self.grade(before, *self.hand_in(handed), *options * roster, kill=kill)

    @rule(id=students)
    def rename(self, id):
        self.names[id] += " Jr"
        code, answer = self.model.works.get(id, (RIGHT, "A"))
        self.download({id: (code, answer, 0)}, True, None)

    @rule(id=students, days=st.integers(0, 2), kill=kills)
    def extend(self, id, days, kill):
        before, self.model.extra_days[id] = copy.deepcopy(self.model), days
        given = "--extensions", self.week.file("e.csv", f"id,days\n{id},{days}")
        is_taken_back = not days and id not in self.model.dropped
        self.grade(before, *(("--drop-extension", id) if is_taken_back else given), kill=kill)

    @rule(id=students, kill=kills)
    def drop_or_restore(self, id, kill):
        before = copy.deepcopy(self.model)
        self.model.dropped ^= {id}
        self.grade(before, "--drop" if id in self.model.dropped else "--restore", id, kill=kill)

    @rule(regrades=st.booleans())
    def change_points(self, regrades):
        old, self.model.worth = self.model.worth, 6 - self.model.worth
        self.week.edit(
            (f"total_points = {18 + old}", f"total_points = {24 - old}"),
            (f"\npoints = {old}", f"\npoints = {6 - old}"),
        )
        self.grade(None) if regrades else self.week.run("export", "out")

    @rule(regrades=st.booleans())
    def change_policy(self, regrades):
        old, self.model.rate = self.model.rate, round(0.15 - self.model.rate, 2)
        self.week.edit((f"day = {old}\n", f"day = {self.model.rate}\n"))
        self.grade(None) if regrades else self.week.run("export", "out")

    def decide(self, action, kill=None, out=None):
        """Whether the decision was saved."""

        def on_the_page():
            with self.week.review(out=out) as page:
                action(page)
            return True

        was_saved = bool(forked(on_the_page, self.week.folder, kill))
        was_saved |= self.decisions_stored() > self.decisions
        self.decisions += was_saved
        return was_saved

    def has_work(self, id):
        return id in self.model.works and id not in self.model.dropped

    @precondition(is_graded)
    @rule(id=students, points=st.sampled_from([0, 1.5, 2]), kill=kills)
    def mark(self, id, points, kill):
        if self.has_work(id):
            if self.decide(lambda page: page.mark(id, points), kill):
                self.model.marks[id] = points, (self.model.works[id][1], self.model.worth)
            self.is_never_wrong(self.model)
            if kill is not None:
                self.week.run("export", "out")

    @precondition(is_graded)
    @rule(id=students, points=st.sampled_from([None, 1, 3]), is_total=st.booleans())
    def override(self, id, points, is_total):
        model = self.model
        if id not in model.dropped and (is_total or id in model.works):
            self.decide(
                lambda page: page.override(id, TOTAL if is_total else "count_bigrams", points)
            )
            decided = model.totals if is_total else model.overrides
            decided[id] = points, model.under_the_total(id) if is_total else model.works[id][0]
            if points is None:
                del decided[id]

    @precondition(is_graded)
    @rule(id=students)
    def keep_the_mark(self, id):
        model = self.model
        if (
            self.has_work(id)
            and id in model.marks.keys() - model.totals.keys() - model.overrides.keys()
        ):
            (points, then), now = model.marks[id], (model.works[id][1], model.worth)
            if points is not None and then != now:
                self.decide(lambda page: page.press("Keep it", id))
                model.marks[id] = points * now[1] / then[1], now

    @precondition(is_graded)
    @rule(id=students, theirs=st.sampled_from([1, 2]), ours=st.sampled_from([None, 1, 2]))
    def merge(self, id, theirs, ours):
        if self.has_work(id):
            laptop = shutil.copytree(self.week.out, self.week.folder / f"lee{self.decisions}")
            if ours:
                self.mark(id, ours, None)
            self.decide(lambda page: page.mark(id, theirs), out=laptop)
            self.week.run("export", "out", "--merge", laptop / "marks.sqlite")
            agreed = theirs if ours in (None, theirs) else None
            self.model.marks[id] = agreed, (self.model.works[id][1], self.model.worth)

    @invariant()
    def every_exported_number_is_the_models_and_no_decision_is_lost(self):
        assert (self.week.finals(), self.week.for_canvas()) == self.model.sheets()
        assert self.decisions_stored() == self.decisions


@pytest.mark.slow
def test_random_weeks(starter, tmp_path):
    weeks, drawn_from = (int(os.environ.get(*each)) for each in (("WEEKS", 4), ("WEEKS_SEED", 1)))
    run_state_machine_as_test(
        seed(drawn_from)(lambda: Weeks(starter, tmp_path)),
        settings=settings(
            max_examples=weeks,
            stateful_step_count=20,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )

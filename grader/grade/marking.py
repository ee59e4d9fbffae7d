"""The hidden checks, the second try with earlier mistakes taken out, and each question's score."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ..diagnose.explain import Explanation, explain
from ..diagnose.likeness import group_of
from ..kit.config import subject_of
from ..kit.kit import VISIBILITIES, Kit
from ..run.loading import Loader
from ..run.sessions import Labels
from ..run.tries import Try, make_try
from ..sandbox.deadline import OutOfTime
from ..text import listed
from .doubts import UNSERVED, doubts_about
from .public import PublicTry
from .questions import check_results
from .record import CheckResult, Flag, QuestionResult
from .reliance import Replacing, checked_through, replacing_for, rests_on, side_effects_on
from .rule import share_earned
from .stand_ins import StandIns


@dataclass(frozen=True)
class _Candidate:
    """A try at both visibilities, whose score may be the one that counts."""

    public: Try
    hidden: Try
    loader: Loader
    replaced: list[str]

    @property
    def earned(self) -> tuple[float, str]:
        return share_earned(self.public.verdicts + self.hidden.verdicts)


@dataclass(frozen=True)
class _Marked:
    """A question whose score is known, though later ones may yet put it in doubt."""

    name: str
    share: float
    reason: str
    checks: list[CheckResult]
    replaced: list[str]
    behaviour: str | None
    group: str | None
    doubts: list[Flag] | None
    """None where nothing could excuse what it lost."""


class Marker:
    """Marks one submission."""

    def __init__(self, kit: Kit, loader: Loader, reference: Loader, *, explains: bool) -> None:
        self._kit, self._loader, self._explains = kit, loader, explains
        self._reference, self._stand_ins = reference.program, StandIns(kit, reference)
        loader.reference = self._stand_ins
        self._replacing: tuple[Replacing, Loader] | None = None
        self._faulty: set[str] = set()
        self._served: set[str] = set()
        self._unsure: set[str] = set()
        """Variables whose right values could not be put in, or did not stay right."""
        self.flags: list[Flag] = []

    def close(self) -> None:
        self._loader.close()
        if self._replacing:
            self._replacing[1].close()

    def mark(self, tries: Sequence[PublicTry]) -> list[QuestionResult]:
        """They must come in handout order. Those that a deadline cuts off are left out."""
        marked: list[_Marked] = []
        with suppress(OutOfTime):
            for each in tries:
                marked.append(self._mark(each))
        self._faulty.update(each.made.question for each in tries[len(marked) :])
        return list(map(self._result, marked))

    def _mark(self, first: PublicTry) -> _Marked:
        name, candidates = first.made.question, self._candidates(first.made)
        # On a tie, keep the try with stand-ins: its failures are this question's own.
        counting = [each for each in candidates if each.replaced or each.loader is self._loader]
        best = max(counting, key=lambda each: (each.earned[0], bool(each.replaced)))
        share, reason = best.earned
        public, hidden = self._explanations(best, first)
        doubts = self._doubts(best, candidates) if share < 1 else None
        # A check that is worth no points can still show why a later question fails.
        verdicts = best.public.verdicts + best.hidden.verdicts
        if share < 1 or any(not each.passed and each.tier != "performance" for each in verdicts):
            self._faulty.add(name)
        if best.replaced:
            reason += f", with a right {listed(best.replaced)} in place of yours"
        checks = check_results(self._kit, best.public, public)
        checks += check_results(self._kit, best.hidden, hidden)
        telling = public if best.hidden.passed else hidden
        group = group_of(verdicts, telling) if share < 1 and self._explains else None
        return _Marked(name, share, reason, checks, best.replaced, hidden.behaviour, group, doubts)

    def _result(self, marked: _Marked) -> QuestionResult:
        config, name, doubts = self._kit.config, marked.name, marked.doubts
        worth, bonus = config.questions[name], config.bonus_of(name)
        if doubts is not None and worth:
            later = self._faulty - {*config.before(name)}
            if wrong := [each for each in checked_through(self._kit, name) if each in later]:
                doubts = [*doubts, _nothing_stands_in(name, wrong)]
            self.flags += doubts
        return QuestionResult(
            name=name,
            score=worth if marked.share == 1 else round(worth * marked.share, 4),
            max_score=worth - bonus,
            bonus=bonus,
            reason=marked.reason,
            checks=marked.checks,
            replaced=marked.replaced,
            behaviour=marked.behaviour,
            group=marked.group,
            held=[doubt.message for doubt in doubts or () if worth],
        )

    def _candidates(self, public: Try) -> list[_Candidate]:
        """Tries the student's own code and the version with stand-ins, the likelier pass first."""
        if any(not each.passed and each.tier != "performance" for each in public.verdicts):
            second = self._second_try(public, public.left_out)
            if second and second.earned[0] == 1 and second.replaced:
                return [second]
            first = self._first_try(public)
        elif (first := self._first_try(public)).earned[0] == 1:
            return [first]
        else:
            second = self._second_try(public, first.hidden.left_out)
        if second and not second.replaced and second.earned[0] > first.earned[0]:
            # It called no stand-in itself, so it counts only if one served its load.
            names = self._to_replace(public.question).names
            second = replace(second, replaced=[name for name in names if name in self._served])
        return [first, second] if second else [first]

    def _first_try(self, public: Try) -> _Candidate:
        hidden = make_try(self._kit, self._loader, public.question, "hidden", public.timed_out)
        return _Candidate(public, hidden, self._loader, [])

    def _to_replace(self, name: str) -> Replacing:
        return replacing_for(self._kit, self._loader.program, self._reference, name, self._faulty)

    def _second_try(self, first: Try, left_out: Labels) -> _Candidate | None:
        kit, name, program = self._kit, first.question, self._loader.program
        replacing, used = self._to_replace(name), kit.names_used(name, *VISIBILITIES)
        if not replacing.names or (first.absence and not program.is_written(name)):
            return None
        if not self._replacing or self._replacing[0] != replacing:
            if self._replacing:
                self._replacing[1].close()
            changed = self._loader.changed(**replacing.request(kit, program))
            self._replacing = replacing, changed
        loader = self._replacing[1]
        # An experiment that failed at once might run for long with stand-ins. But the text of a
        # blank does not tell what may change its value.
        left_out |= frozenset() if replacing.variables else self._loader.failed
        left_out = self._loader.needless_for(used, left_out)
        loaded = loader.shared(left_out).loaded
        spoilt = (each for each in loaded.changed_once_put if not self._is_changed_later(each))
        self._unsure.update(loaded.not_put, spoilt)
        self._served |= self._stand_ins.asked
        self._stand_ins.asked.clear()
        public = make_try(kit, loader, name, "public", left_out=left_out)
        hidden = make_try(kit, loader, name, "hidden", public.timed_out, left_out)
        # A variable is asked for by every load, so only the text tells whether it mattered.
        called = self._stand_ins.asked - {*replacing.variables}
        reach = called | program.reach(used) & {
            *(replacing.variables if called else replacing.names)
        }
        replaced = [each for each in replacing.names if each in reach and not public.absence]
        return _Candidate(public, hidden, loader, replaced)

    def _is_changed_later(self, variable: str) -> bool:
        """In the reference too, where that is then a later question's work."""
        place = self._reference.place(variable) if variable in self._kit.kinds else None
        return bool(place and place.is_changed_later)

    def _explanations(self, best: _Candidate, first: PublicTry) -> tuple[Explanation, Explanation]:
        """The hidden examples are the wider test, so their diagnosis serves for both."""
        known = first.explanation if best.public is first.made else None
        if not self._explains:
            return Explanation(), Explanation()
        if best.hidden.passed:
            return known or explain(self._kit, best.public, best.loader), Explanation()
        hidden = explain(self._kit, best.hidden, best.loader, best.public)
        if not (known or hidden.is_catalogued):
            known = explain(self._kit, best.public, best.loader)
        public = known or Explanation()
        public = replace(public, hints={}) if hidden.is_catalogued else public
        return replace(public, diagnoses=public.diagnoses | hidden.diagnoses), hidden

    def _doubts(self, best: _Candidate, candidates: list[_Candidate]) -> list[Flag] | None:
        if any(each.barred for each in best.public.verdicts + best.hidden.verdicts):
            return None
        found = doubts_about([made for each in candidates for made in (each.public, each.hidden)])
        if best.public.absence and best.public.absence.outcome == "missing":
            return found or None
        name, _, method = best.public.question.partition(".")
        if (
            method
            and best.public.absence
            and sum(subject_of(q) == name for q in self._kit.kinds) > 1
        ):
            why = f"{name} could not be defined, perhaps because of another of its methods"
            return [*found, Flag(UNSERVED, f"{best.public.question}: {why}.")]
        return [*found, *self._doubts_about_stand_ins(best.public.question, candidates)]

    def _doubts_about_stand_ins(self, name: str, candidates: list[_Candidate]) -> Iterator[Flag]:
        kit, replacing = self._kit, self._to_replace(name)
        if not self._faulty:
            return
        sure = {*replacing.names} - {*replacing.unsure} - self._unsure
        needed = rests_on(kit, program := self._loader.program, name, *VISIBILITIES)
        if spoilers := side_effects_on(kit, program, self._reference, name, replacing):
            why = f"the work on {listed(spoilers)}, which lost points, may reach it by another way"
            yield Flag(UNSERVED, f"{name}: {why}.")
        if wrong := [
            each for each in needed if each in self._faulty and subject_of(each) not in sure
        ]:
            yield _nothing_stands_in(name, wrong)
        if len(candidates) < 2 or not (second := candidates[1]).replaced:
            return
        first, stood_in = candidates[0], listed(second.replaced)
        if second.public.timed_out - first.public.timed_out or (
            second.hidden.timed_out - first.hidden.timed_out
        ):
            yield Flag(UNSERVED, f"{name}: it ran out of time only with a stand-in for {stood_in}.")
        random = (q for q in needed if subject_of(q) in second.replaced and self._draws(q))
        if any(kit.kinds[each] != "variable" for each in random):
            why = f"what stands in for {stood_in} does not share its random numbers"
            yield Flag(UNSERVED, f"{name}: {why}.")

    def _draws(self, name: str) -> bool:
        return any(plan.draws for plan in self._kit.plans(name, *VISIBILITIES))


def _nothing_stands_in(name: str, wrong: list[str]) -> Flag:
    return Flag(
        UNSERVED, f"{name}: nothing can surely stand in for {listed(wrong)}, which lost points."
    )

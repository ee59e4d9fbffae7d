"""The hidden checks, the second try with earlier mistakes taken out, and each question's score."""

from dataclasses import dataclass, replace
from functools import partial

from ..diagnose.explain import Explanation, explain
from ..kit.kit import Kit
from ..run.loading import Labels, Loader
from ..run.tries import Try, make_try
from ..text import listed
from .doubts import doubts_about
from .public import PublicTry
from .questions import check_results
from .record import Flag, QuestionResult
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


class Marker:
    """Marks one submission's questions, which must come in handout order."""

    def __init__(self, kit: Kit, loader: Loader, reference: Loader, *, explains: bool) -> None:
        self._kit, self._loader, self._explains = kit, loader, explains
        self._stand_ins = StandIns(kit, reference)
        self._replacing: tuple[list[str], Loader] | None = None
        self._faulty: set[str] = set()
        self._served: set[str] = set()
        self.flags: list[Flag] = []

    def close(self) -> None:
        self._loader.close()
        if self._replacing:
            self._replacing[1].close()

    def mark(self, first: PublicTry) -> QuestionResult:
        name, worth = first.made.question, first.preview.max_score
        candidates = self._candidates(first.made)
        # On a tie, keep the try with stand-ins: its failures are this function's own.
        counting = [each for each in candidates if each.replaced or each.loader is self._loader]
        best = max(counting, key=lambda each: (each.earned[0], bool(each.replaced)))
        share, reason = best.earned
        public, hidden = self._explanations(best, first)
        doubts = []
        if share < 1:
            self._faulty.add(name)
            doubts = self._doubts(best, candidates)
            self.flags += doubts
        if best.replaced:
            reason += f", with a right {listed(best.replaced)} in place of yours"
        checks = check_results(self._kit, best.public, public)
        return QuestionResult(
            name=name,
            score=worth if share == 1 else round(worth * share, 4),
            max_score=worth,
            reason=reason,
            checks=checks + check_results(self._kit, best.hidden, hidden),
            replaced=best.replaced,
            behaviour=hidden.behaviour,
            held=[doubt.message for doubt in doubts],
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
            served = [name for name in self._to_replace(public.question) if name in self._served]
            second = replace(second, replaced=served)
        return [first, second] if second else [first]

    def _first_try(self, public: Try) -> _Candidate:
        hidden = make_try(self._kit, self._loader, public.question, "hidden", public.timed_out)
        return _Candidate(public, hidden, self._loader, [])

    def _to_replace(self, name: str) -> list[str]:
        return [
            other
            for other in self._kit.config.before(name)
            if other in self._faulty or self._loader.program.has_stub_of(other)
            if other not in self._kit.classes
        ]

    def _second_try(self, first: Try, left_out: Labels) -> _Candidate | None:
        kit, name, program = self._kit, first.question, self._loader.program
        names = self._to_replace(name)
        if not names or (first.absence and not program.is_written(name)):
            return None
        if not self._replacing or self._replacing[0] != names:
            if self._replacing:
                self._replacing[1].close()
            parameters = {each: kit.parameters[each] for each in names}
            answerer = partial(self._stand_ins.answerer, names)
            self._replacing = names, self._loader.with_stand_ins(parameters, answerer)
        loader = self._replacing[1]
        left_out |= self._loader.failed_needlessly_for(name)
        loader.shared(left_out)
        self._served |= self._stand_ins.asked
        self._stand_ins.asked.clear()
        public = make_try(kit, loader, name, "public", left_out=left_out)
        hidden = make_try(kit, loader, name, "hidden", public.timed_out, left_out)
        reach = () if public.absence else self._stand_ins.asked or program.reach(name)
        return _Candidate(public, hidden, loader, [each for each in names if each in reach])

    def _explanations(self, best: _Candidate, first: PublicTry) -> tuple[Explanation, Explanation]:
        """The hidden examples are the wider test, so their diagnosis serves for both."""
        known = first.explanation if best.public is first.made else None
        if not self._explains:
            return Explanation(), Explanation()
        if best.hidden.passed:
            return known or explain(self._kit, best.public, best.loader), Explanation()
        public, hidden = known or Explanation(), explain(self._kit, best.hidden, best.loader)
        return replace(public, diagnoses=public.diagnoses | hidden.diagnoses), hidden

    def _doubts(self, best: _Candidate, candidates: list[_Candidate]) -> list[Flag]:
        name, program = best.public.question, self._loader.program
        classes = [each for each in self._kit.classes if each in self._faulty and each != name]
        reached = [each for each in classes if each in program.reach(name)]
        tries = [made for each in candidates for made in (each.public, each.hidden)]
        is_barred = any(each.barred for each in best.public.verdicts + best.hidden.verdicts)
        return [] if is_barred else doubts_about(tries, [] if best.public.absence else reached)

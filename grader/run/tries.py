"""One try at one question: its checks of one visibility, tier by tier."""

from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass, field, replace

from ..kit.kit import Check, Kit, Tier, Visibility
from ..sandbox.deadline import stop_if_out_of_time
from ..submission.program import Absence
from .runner import Undecided, Verdict, judge, judge_quickly
from .sessions import Labels, Session, Sessions, Setback

ARGUMENTS_CHECK = "Leaves its arguments unchanged."


@dataclass(frozen=True)
class Try:
    question: str
    visibility: Visibility
    verdicts: list[Verdict]
    absence: Absence | None = None
    setbacks: list[Setback] = field(default_factory=list)
    left_out: Labels = frozenset()
    """Statements without which its failures were seen to be the same. Later loads may skip them."""

    @property
    def passed(self) -> bool:
        return all(verdict.passed for verdict in self.verdicts)

    @property
    def timed_out(self) -> set[Tier]:
        return {verdict.tier for verdict in self.verdicts if verdict.outcome == "timeout"}


def make_try(
    kit: Kit,
    sessions: Sessions,
    question: str,
    visibility: Visibility,
    timed_out: Collection[Tier] = (),
    left_out: Labels = frozenset(),
) -> Try:
    """`timed_out` holds the tiers that have already hung once, and are not waited for again.

    The checks run in batches, in the session that all questions share. A pass there stands, and
    so does a failure that only readings of variables came before, or that a fresh load repeats.
    Otherwise they run afresh, one call at a time.
    """
    checks, session = kit.checks(visibility, question), sessions.shared(left_out)
    names = kit.names_used(question, visibility)
    if absence := session.absence(question):
        everything = *checks, _arguments_check(question, visibility)
        verdicts = [Verdict(check, absence.outcome) for check in everything]
        return Try(question, visibility, verdicts, absence, session.setbacks(names))
    if not checks:
        return Try(question, visibility, [])
    was_used, session.is_used = session.is_used and not session.is_untouched, True
    obstacles = session.obstacles
    obstacles.clear()
    try:
        verdicts = _verdicts(checks, timed_out, lambda check: judge_quickly(kit, check, session))
        if all(verdict.passed for verdict in verdicts):
            return Try(question, visibility, verdicts)
        experiments = sessions.experiments_beside(names)
        is_crowded = any(v.raised and v.raised.builtin == "MemoryError" for v in verdicts)
        needless = experiments if is_crowded else sessions.needless_for(names, experiments)
        needless |= left_out
        # A batch goes on past a failure, so what follows it may meet what pytest's would not.
        has_overshot = any(verdict.overshot_at is not None for verdict in verdicts)
        if needless != left_out:
            with closing(sessions.fresh(needless)) as other:
                is_sure = _is_repeated(kit, verdicts, other)
        elif (was_used or has_overshot) and not session.is_untouched:
            sessions.close()
            (other := sessions.shared(left_out)).is_used = True
            is_sure = _is_repeated(kit, verdicts, other)
        else:
            is_sure = True
        if not is_sure:
            if is_crowded:
                left_out = needless  # An experiment may be holding the memory.
            raise Undecided
    except Undecided:
        sessions.close()
        needless, obstacles = left_out, []

        def judge_afresh(check: Check) -> Verdict:
            (current := sessions.shared(left_out)).is_used = True
            verdict = judge(kit, check, current)
            obstacles.extend(current.obstacles)
            return verdict

        verdicts = _verdicts(checks, timed_out, judge_afresh)
    setbacks = [Setback(f"{question} itself: {each}", True, True) for each in obstacles[:1]]
    is_passed = all(verdict.passed for verdict in verdicts)
    setbacks = [] if is_passed else setbacks + session.setbacks(names)
    return Try(question, visibility, verdicts, None, setbacks, needless)


def _verdicts(
    checks: list[Check], timed_out: Collection[Tier], run: Callable[[Check], Verdict]
) -> list[Verdict]:
    verdicts, hung = [], set(timed_out)
    for check in checks:
        # After an ordinary failure the other tiers cannot alter the score, so none is waited for.
        is_settled = hung & {check.tier, "ordinary"} and not check.points
        verdict = Verdict(check, "timeout") if is_settled else run(check)
        stop_if_out_of_time()  # The check may have caught the first such exception.
        verdicts.append(verdict)
        if verdict.outcome == "timeout":
            hung.add(check.tier)
    change = next((verdict.change for verdict in verdicts if verdict.change), None)
    check = _arguments_check(checks[0].question, checks[0].visibility)
    return [*verdicts, Verdict(check, "failed" if change else "passed", change)]


def _is_repeated(kit: Kit, verdicts: list[Verdict], fresh: Session) -> bool:
    """Whether it gives the same verdicts, on only the calls that pytest makes."""
    return all(
        _evidence(judge_quickly(kit, each.check, fresh, each.overshot_at))
        == _evidence(replace(each, overshot_at=None))
        for each in verdicts[:-1]
        if each.outcome != "timeout"
    )


def _evidence(verdict: Verdict) -> list[object]:
    failures = verdict.failure, verdict.change
    return [verdict.overshot_at, *(each and (each.example, each.digest) for each in failures)]


def _arguments_check(question: str, visibility: Visibility) -> Check:
    """The grader's own check, which watches every call that the others make."""
    return Check("", "", ARGUMENTS_CHECK, question, visibility, "arguments")

"""Learns, by running a check on the reference, how grading may run it more quickly."""

import ast
import contextlib
import inspect
import itertools
import pickle
import re
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from types import FunctionType, SimpleNamespace
from typing import Any

from ..authoring.assertions import assert_close
from ..authoring.streaming import Looked, Unseen
from ..diagnose.narration import describe_failure
from ..errors import StaffError
from ..kit.config import subject_of
from ..kit.kit import Check, Kind, Kit, Plan
from ..kit.store import pickled
from ..run.conversation import Conversation, encode_call
from ..run.runner import (
    Caller,
    Failure,
    Run,
    body_of,
    digest_of,
    one_at_a_time,
    run_example,
)
from ..sandbox.worker import codec
from ..sandbox.worker.encoder import Encoder
from ..sandbox.worker.protocol import Reply
from ..sandbox.worker.settings import Settings, quiet_defaults
from .capture import NEVER_CALLS

_CALLS_WATCHED = 20
_CHANGES_THE_FLOW = ast.Try, ast.With, ast.Lambda, ast.FunctionDef, ast.ClassDef, ast.Global


def plan_check(kit: Kit, check: Check, reference: Caller, kinds: Mapping[str, Kind]) -> Plan:
    """`kinds` tells what each of the reference's top-level names is."""
    test, examples = kit.test_function(check), kit.examples(check)
    body, expected = body_of(test)[0], list[Any]()
    is_direct = _only_asserts_closeness(body)
    plan = _first_look(check, test, examples, reference, Plan(len(examples), names=kinds))
    plan = replace(
        plan, shares_values=plan.shares_values or check.is_in_place or _compares_identities(body)
    )
    conversation = Conversation(check, plan, one_at_a_time(reference))
    runs = _rehearse(check, _noting(body, expected) if is_direct else test, examples, conversation)
    is_reused = not is_direct and any(e.reply.is_reused for run in runs for e in run.exchanges)
    if not plan.shares_values and (runs[-1].error or conversation.has_copied or is_reused):
        plan = replace(plan, shares_values=True)
        conversation = Conversation(check, plan, one_at_a_time(reference))
        runs = _rehearse(check, test, examples, conversation)
    if runs[-1].error:
        raise unreplayable(describe_failure(Failure.of(0, runs[-1])))
    exchanges = [exchange for run in runs for exchange in run.exchanges]
    if not exchanges:
        raise StaffError(NEVER_CALLS)
    calls, replies = [e.call for e in exchanges], [e.reply for e in exchanges]
    made, with_objects = conversation.kinds_of_call, conversation.kinds_with_objects
    plan = replace(
        plan,
        first_call=calls[0],
        names={name: kinds.get(name, "variable") for name in sorted(conversation.names_used)}
        | {name: kind for name, kind in kinds.items() if name == subject_of(check.question)},
        attributes=frozenset(kind[1:] for kind in made if re.fullmatch(r"\.\w+", kind)),
        lends=conversation.has_lent,
        gives_data=frozenset(made - with_objects),
        gives_objects=frozenset(with_objects),
    )
    # Comparing an object makes further calls, and not every expected value can be stored.
    is_direct &= not conversation.kinds_with_objects and len(expected) == len(replies)
    # A call that holds one of the reference's replies must never be sent ahead to a student.
    if (
        plan.changes_settings
        or plan.shares_values
        or plan.lends
        or check.fixtures
        or not (is_direct or calls == _blind_calls(plan, test, examples))
    ):
        return plan
    starts = list(itertools.accumulate((len(run.exchanges) for run in runs), initial=0))
    measures = {name: value for run in runs for name, value in run.measures.items()}
    pairs = zip((reply.value for reply in replies), expected, strict=True) if is_direct else ()
    return replace(
        plan,
        calls=calls,
        starts=starts,
        expected=list(pairs),
        passed=None if may_be_an_answer(kit, check, plan) else (digest_of(replies), measures),
    )


def may_be_an_answer(kit: Kit, check: Check, plan: Plan) -> bool:
    """Whether the reference's replies could be what a hidden check asks for.

    Students get the public plans and recordings. A check that knows the values, or draws its
    inputs, gives nothing away by them. One that looks at the form of a fixed result does.
    """
    is_drawn = hasattr(kit.test_function(check), "hypothesis")
    reads_variable = any(name in plan.names for name in kit.questions_of("variable"))
    return check.visibility == "public" and (
        reads_variable or not (check.judges_values or is_drawn)
    )


def unreplayable(failure: str) -> StaffError:
    return StaffError(
        "cannot be replayed: the reference passed it under pytest, and failed it as it is graded, "
        f"in a process of its own.\n{failure}"
    )


def _first_look(
    check: Check, test: Any, examples: list[bytes], reference: Caller, plan: Plan
) -> Plan:
    """Whether it changes settings or values. Looking is slow, so a few examples must show it."""
    send, changes, edits = one_at_a_time(reference), list[Any](check.warning_filters), list[Any]()

    draws: list[Any] = []

    def watching(call: bytes, is_first: bool, callbacks: Any) -> Reply:
        if len(conversation.exchanges) == _CALLS_WATCHED:
            raise Looked
        changes.append(settings.changes())
        edits.extend(codec.decode(call)[4]["edited"])
        reply = send(call, is_first, callbacks)
        # The reference shares this process, and its draws are not the check's.
        draws.append(settings.changes().get("generators"))
        return reply

    conversation = Conversation(check, plan, watching, shares=True)
    with quiet_defaults():
        for example in examples[:2] + examples[2:][-1:]:
            settings = Settings()
            run_example(check, test, conversation, pickle.loads(example))
            changes.append(settings.changes())
            edits.extend(conversation.shared.edited() if conversation.shared else [])
    return replace(plan, changes_settings=any(changes), draws=any(draws), shares_values=bool(edits))


def _compares_identities(body: Any) -> bool:
    """In its own source, or in that of a helper of the assignment that it names."""
    named = (body.__globals__.get(name) for name in body.__code__.co_names)
    helpers = [f for f in named if inspect.isfunction(f) and f.__module__.startswith("assignment")]
    for node in (node for function in (body, *helpers) for node in _nodes_of(function) or ()):
        match node:
            case ast.Compare(left, [ast.Is() | ast.IsNot()], [right]):
                is_of_type = "type" in ast.unparse(left)
                if not (is_of_type or isinstance(right, ast.Constant)):
                    return True
            case ast.Name("id") | ast.Attribute(attr="shares_memory" | "may_share_memory" | "base"):
                return True
    return False


@cache
def _nodes_of(function: Any) -> list[ast.AST] | None:
    """Everything in its body, or None where its source cannot be had."""
    try:
        [tree] = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    except (OSError, SyntaxError, ValueError):
        return None
    return [node for line in getattr(tree, "body", []) for node in ast.walk(line)]


def _rehearse(
    check: Check, test: Any, examples: list[bytes], conversation: Conversation
) -> list[Run]:
    """Up to the first that fails."""
    runs: list[Run] = []
    with quiet_defaults():
        for example in examples:
            runs.append(run_example(check, test, conversation, pickle.loads(example)))
            if runs[-1].error:
                break
    return runs


def _blind_calls(plan: Plan, test: Any, examples: list[bytes]) -> list[bytes]:
    """The calls that the check makes when it is shown no reply."""
    calls, encoder = list[bytes](), Encoder(role="argument", lends=True)

    def note(name: str, /, *arguments: Any, **keywords: Any) -> Unseen:
        calls.append(encode_call(encoder, name, "", arguments, keywords))
        return Unseen()

    body, wanted = body_of(test)
    functions = (name for name, kind in plan.names.items() if kind != "variable")
    given = {"student": SimpleNamespace(**{name: partial(note, name) for name in functions})}
    given |= {"record_property": lambda *_: None} if "record_property" in wanted else {}  # type: ignore[dict-item]
    with quiet_defaults():
        for example in examples:
            with contextlib.suppress(BaseException):  # However it fails on a reply that isn't one.
                body(**given, **pickle.loads(example))
    return calls


def _only_asserts_closeness(body: Any) -> bool:
    """Whether `student` occurs only in statements of the form `assert_close(student.f(...), ...)`.

    No reply can then reach anything else in the check, so that comparison is all that it does.
    """
    if hasattr(body, "__wrapped__") or body.__closure__:
        return False
    if body.__globals__.get("assert_close") is not assert_close:
        return False
    code = body.__code__
    if {"assert_close", "record_property"} & {*code.co_varnames, *code.co_cellvars}:
        return False
    if (nodes := _nodes_of(body)) is None:
        return False
    direct = sum(map(_is_direct_assertion, nodes))
    names = [node.id for node in nodes if isinstance(node, ast.Name)]
    return (
        names.count("student") == names.count("assert_close") == direct
        and not {"locals", "vars", "eval", "exec"} & {*names}
        and not any(isinstance(node, _CHANGES_THE_FLOW) for node in nodes)
    )


def _is_direct_assertion(node: ast.AST) -> bool:
    match node:
        case ast.Expr(
            ast.Call(
                ast.Name("assert_close"), [ast.Call(ast.Attribute(ast.Name("student"))), _, *_]
            )
        ):
            return True
    return False


def _noting(body: Any, expected: list[Any]) -> Callable[..., None]:
    """The same check, which also keeps each value that it expects."""

    def noting(got: Any, value: Any, *rest: Any, **options: Any) -> None:
        with contextlib.suppress(pickle.PicklingError, AttributeError, TypeError):
            expected.append(pickle.loads(pickled(value)))
        assert_close(got, value, *rest, **options)

    twin = FunctionType(body.__code__, {**body.__globals__, "assert_close": noting})
    twin.__defaults__, twin.__kwdefaults__ = body.__defaults__, body.__kwdefaults__
    return twin

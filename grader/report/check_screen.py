"""`grader check` in a terminal."""

from rich.console import Console
from rich.text import Text

from ..grade.record import Preview
from ..kit.kit import Kit
from .checklist import Item, State, closing_words, item_of
from .terminal import print_diagnosis, print_failure, print_indented

_STYLES: dict[State, str] = {
    "passed": "green",
    "failed": "red",
    "waiting": "yellow",
    "to do": "dim",
    "hidden": "dim",
}


def print_checklist(screen: Console, previews: list[Preview], notes: list[str], kit: Kit) -> None:
    items = [item_of(preview) for preview in previews]
    failed = [item for item in items if item.state == "failed"]
    print_items(screen, items)
    screen.print()
    for note in notes:
        screen.print(f"Note: {note}", style="yellow", soft_wrap=True)
    for line in closing_words(items, kit):
        screen.print(line, soft_wrap=True)
    if failed[1:]:
        screen.print(
            f"For another question's details: python -m grader check {failed[1].name}",
            soft_wrap=True,
        )
    if failed:
        screen.print(
            f"To step through the call: python -m grader check {failed[0].name} --debug",
            soft_wrap=True,
        )


def print_items(screen: Console, items: list[Item]) -> None:
    leading = next((item for item in items if item.state == "failed"), None)
    width = max(len(item.name) for item in items)
    for item in items:
        state = f"{item.state:>7} ", f"bold {_STYLES[item.state]}"
        line = Text.assemble(state, f"{item.name:<{width}}  ", (item.remark, "dim"))
        screen.print(line, soft_wrap=True)
        if item is leading and item.failure:
            screen.print()
            print_failure(screen, item.failure, 8)
        elif item.state in ("failed", "to do") and item.failure:
            print_diagnosis(screen, item.failure, 8)
        if item.printed and (item is leading or len(items) == 1):
            print_indented(screen, "Your code printed:", 8, "dim")
            print_indented(screen, item.printed, 10)
        if item is leading and item is not items[-1]:
            screen.print()

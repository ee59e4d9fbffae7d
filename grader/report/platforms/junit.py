"""JUnit XML: a suite for each question, and a case for each check."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ...text import printable
from ..view import View, failure_text


def results(view: View) -> bytes:
    root = Element("testsuites", name="precept")
    if not view.entries:
        case = SubElement(SubElement(root, "testsuite", name="submission"), "testcase")
        case.attrib |= {"classname": "submission", "name": "can be graded"}
        SubElement(case, "error", message=view.message, type=view.state).text = view.message
    for entry in view.entries:
        suite = SubElement(root, "testsuite", name=entry.name)
        for number, check in enumerate(entry.checks, 1):  # GitLab drops cases that share a name.
            case = SubElement(
                suite, "testcase", classname=entry.name, name=f"{number}. {check.name}"
            )
            if entry.location:
                case.set("file", printable(entry.location.file))
            if not check.passed:
                tag = "error" if check.outcome in ("error", "timeout") else "failure"
                message = check.diagnosis or entry.headline
                SubElement(case, tag, message=message, type=check.outcome).text = failure_text(
                    check
                )
    for group in (root, *root):
        for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            group.set(total, str(len(list(group.iter(tag)))))
    indent(root)
    document: bytes = tostring(root, "utf-8", xml_declaration=True)
    return document

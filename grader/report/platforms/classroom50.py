"""Classroom 50's result.json, whose scores are whole numbers."""

import math
import os
from datetime import datetime, timezone
from typing import Any

from ...grade.record import as_json
from ..view import View


def results(view: View) -> bytes:
    tests: list[dict[str, Any]] = [
        {
            "test-name": entry.name,
            "passed": entry.passed,
            "score": math.ceil(entry.max_score + entry.bonus)
            if entry.passed
            else math.floor(entry.score),
            "max-score": math.ceil(entry.max_score + entry.bonus),
        }
        for entry in view.entries
    ] or [
        {
            "test-name": view.message,
            "passed": False,
            "score": 0,
            "max-score": math.ceil(view.max_score),
        }
    ]
    most = sum(test["max-score"] for test in tests) - sum(math.ceil(e.bonus) for e in view.entries)
    setting = os.environ.get
    return as_json(
        {
            "schema": "classroom50/result/v1",
            "classroom": setting("CLASSROOM", ""),
            "assignment": setting("ASSIGNMENT", ""),
            "submission": setting("SUBMISSION_TAG", ""),
            "commit": setting("COMMIT_URL", ""),
            "release": setting("RELEASE_URL", ""),
            "review": setting("REVIEW_URL") or setting("COMMIT_URL", ""),
            # The runner stamps its own over this, and adds the owner and the assignment's type.
            "datetime": datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),
            # A bonus can make up for lost points, but no score here may pass the maximum.
            "score": min(sum(test["score"] for test in tests), most),
            "max-score": most,
            "tests": tests,
        }
    )

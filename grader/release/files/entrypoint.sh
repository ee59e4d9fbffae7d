#!/usr/bin/env bash
# PrairieLearn shows a score at once, so hidden checks count only when PRECEPT_PUBLISHED is set.
set -uo pipefail
root="${GRADE_ROOT:-/grade}"
mkdir -p "$root/results"
cd "$(dirname "$0")" || exit 2

cp unfinished.json "$root/results/.next" && mv "$root/results/.next" "$root/results/results.json"

rm -rf "$root/graded"
python3 -m grader grade "$root/student" --out "$root/graded" --jobs 1 \
  --format prairielearn --deadline "${PRECEPT_DEADLINE:-270}" ${PRECEPT_PUBLISHED:+--published}
cp "$root/graded/student/prairielearn/results.json" "$root/results/.next" &&
  mv "$root/results/.next" "$root/results/results.json"

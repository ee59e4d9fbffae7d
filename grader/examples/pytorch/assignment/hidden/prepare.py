"""Run once per version of the assignment: splits the review sentences."""

import json
import re
import tarfile
from collections import Counter

from grader import Prepared, fetch_archive

VADER = "vaderSentiment==3.3.2", "5d7c06e027fc8b99238edb0d53d970cf97066ef97654009890b83703849632f9"
WORDS, TRAINING, OTHER = 500, 2000, 500


def _member(archive, ending):
    return archive.extractfile(next(entry for entry in archive if entry.name.endswith(ending)))


def prepare(rng):
    with (
        tarfile.open(fetch_archive(*VADER, source_only=True)) as outer,
        tarfile.open(fileobj=_member(outer, "/hutto_ICWSM_2014.tar.gz")) as studies,
    ):
        lines = _member(studies, "/movieReviewSnippets_GroundTruth.txt").read().decode()
    rows = [line.split("\t") for line in lines.split("\r\n") if line]
    rated = [(re.findall(r"[a-z']+", row[2].lower()), float(row[1])) for row in rows]
    chosen = rng.sample([each for each in rated if abs(each[1]) >= 1], TRAINING + OTHER)
    documents, labels = [words for words, _ in chosen], [int(rating > 0) for _, rating in chosen]
    common = Counter(word for words in documents[:TRAINING] for word in words).most_common(WORDS)
    data = {
        "words": [word for word, _ in common],
        "train": documents[:TRAINING],
        "train labels": labels[:TRAINING],
        "dev": documents[TRAINING:],
        "dev labels": labels[TRAINING:],
    }
    return Prepared(supplied={"reviews.json": json.dumps(data).encode()})

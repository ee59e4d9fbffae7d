"""Sentence lengths in the State of the Union."""

import pandas as pd

speeches = pd.read_csv("speeches.csv")

# BEGIN SOLUTION
speech_count = len(speeches)
# END SOLUTION

# BEGIN SOLUTION
per_party = speeches["party"].value_counts()
# END SOLUTION

spoken = speeches[speeches["delivery"] == "spoken"]
# BEGIN SOLUTION
median_words = spoken["words"].median()
# END SOLUTION

# BEGIN SOLUTION
lengths = speeches.assign(
    decade=speeches["year"] // 10 * 10, length=speeches["words"] / speeches["sentences"]
)
# END SOLUTION

# BEGIN SOLUTION
by_decade = lengths.groupby("decade")["length"].mean()
# END SOLUTION

# BEGIN SOLUTION
plainest_decade = by_decade.idxmin()
# END SOLUTION

# BEGIN SOLUTION
trend = by_decade.plot(xlabel="decade", ylabel="words a sentence")
# END SOLUTION


def wordiest(table: pd.DataFrame, count: int) -> list[str]:
    """The `count` presidents with the most words in all, the wordiest first."""
    # BEGIN SOLUTION
    return list(table.groupby("president")["words"].sum().nlargest(count).index)
    # END SOLUTION

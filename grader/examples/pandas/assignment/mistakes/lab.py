"""Known mistakes. That of a variable is a function which returns the wrong value."""

import reference
from grader import mistake


@mistake("per_party", "That counts each party's presidents, and not their addresses.")
def presidents():
    return reference.speeches.groupby("party")["president"].nunique()


@mistake("median_words", "That is the mean. A few very long addresses pull it up.")
def mean():
    return reference.spoken["words"].mean()


@mistake("median_words", "The written addresses are in there too.")
def all_addresses():
    return reference.speeches["words"].median()


@mistake("lengths", "Rounding puts 1997 in the 2000s. Round down instead.")
def rounded():
    return reference.lengths.assign(decade=reference.speeches["year"].round(-1))


@mistake("lengths", "The fraction is upside down: that is sentences a word.")
def upside_down():
    return reference.lengths.assign(length=1 / reference.lengths["length"])


@mistake("by_decade", "That adds the lengths up, so decades with more addresses come out longer.")
def summed():
    return reference.lengths.groupby("decade")["length"].sum()


@mistake("plainest_decade", "That is the shortest length. The task asks which decade has it.")
def the_value():
    return reference.by_decade.min()


@mistake("wordiest", "That ranks single addresses. Add up each president's first.")
def by_address(table, count):
    return list(table.sort_values("words", ascending=False)["president"].unique()[:count])

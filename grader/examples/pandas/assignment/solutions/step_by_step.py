"""A right solution in another style. It is synthetic."""

import matplotlib.pyplot as plt
import pandas as pd

speeches = pd.read_csv("speeches.csv")
speech_count = speeches.shape[0]
per_party = speeches.groupby("party").size()
median_words = speeches.query("delivery == 'spoken'").words.quantile(0.5)

lengths = speeches.copy()
lengths["length"] = lengths.words / lengths.sentences
lengths["decade"] = lengths.year - lengths.year % 10

by_decade = lengths.pivot_table("length", "decade")["length"]
plainest_decade = int(by_decade.sort_values().index[0])

figure, trend = plt.subplots()
trend.plot(by_decade.index, by_decade.to_numpy(), marker="o")
trend.set(xlabel="Decade", ylabel="Mean length")
plt.show()


def wordiest(table, count):
    totals = {name: rows.words.sum() for name, rows in table.groupby("president")}
    return sorted(totals, key=totals.get, reverse=True)[:count]

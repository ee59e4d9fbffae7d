"""A class: its downloads and roster, its folder of results, and what staff decide."""

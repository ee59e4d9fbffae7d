"""Turns an assignment into a kit: prepares its data, and draws its inputs once."""

"""A few sentences to try a tagger on. They are synthetic, and their tags are model-labelled."""

_TEXT = """
the/DET dog/NOUN barks/VERB
a/DET dog/NOUN can/AUX run/VERB
the/DET can/NOUN rusts/VERB
they/PRON can/AUX fish/VERB
they/PRON fish/VERB
the/DET old/ADJ fish/NOUN swims/VERB
we/PRON saw/VERB the/DET old/ADJ saw/NOUN
we/PRON will/AUX run/VERB a/DET long/ADJ run/NOUN
the/DET will/NOUN names/VERB a/DET dog/NOUN
"""
SENTENCES = [[tuple(w.split("/")) for w in line.split()] for line in _TEXT.strip().splitlines()]

"""The learning rule: all that turns a state and a journal entry into the next state."""

# Raise it in each release in which the engine or any model would fold a journal differently.
# Workers of two rules never share a stretch of a journal: see "Upgrading" in docs/changes.md.
RULE = 2

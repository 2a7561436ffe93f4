"""Many rows in one call: what users give, how it reaches a model, and what they get back."""

"""Runs a logged stream through the engine, and says how well it would have gone."""

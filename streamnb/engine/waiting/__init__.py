"""The table in which events wait for their labels: the newest in memory, the others on disk."""

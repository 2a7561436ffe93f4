"""The options that commands share, in groups, and what they are turned into."""

"""What a worker reads: where it begins, how far each partition has got, and at what pace."""

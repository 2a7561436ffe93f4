"""What a worker sends for its messages: predictions and dead letters."""

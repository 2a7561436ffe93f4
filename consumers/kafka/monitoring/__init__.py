"""What a worker shows its operators: logs, metrics and health."""

"""What feeds the engine: the command line, replay and the Kafka worker."""

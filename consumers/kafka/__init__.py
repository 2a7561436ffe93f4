"""The Kafka worker. docs/kafka.md describes its protocol."""

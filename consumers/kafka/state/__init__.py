"""An app's state in Kafka: the journal, its fold, and the snapshots that cut that short."""

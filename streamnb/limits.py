"""What one record may hold. Anything past a limit is rejected with a reason."""

MAX_RECORD_BYTES = 1 << 20  # Kafka's own default for a message
MAX_DEPTH = 32
MAX_FIELDS = 50_000
MAX_NAME_CHARACTERS = 1 << 20  # of all dotted names together, which repeat their prefixes
MAX_ID_CHARACTERS = 1024
MAX_LABEL_CHARACTERS = 256

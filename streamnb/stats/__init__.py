"""Running statistics. Each can be updated, merged and have an update removed."""

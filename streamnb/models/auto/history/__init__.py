"""Fields that the model works out for itself: a date's hour, and what is usual for an entity."""

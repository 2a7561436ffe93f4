"""Benchmarks of the worker on a real broker. They read /proc, so they need Linux."""

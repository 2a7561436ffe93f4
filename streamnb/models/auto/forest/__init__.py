"""Small random trees that correct the naive sum where fields matter together."""

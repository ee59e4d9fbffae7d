"""What students never get."""

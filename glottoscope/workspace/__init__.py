"""What a study stores on disk."""

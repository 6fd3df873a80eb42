"""What an analysis declares, and how one model's step is made and grown."""

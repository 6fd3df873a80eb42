"""What each language costs, how well it is modelled, and how well it is aligned with English."""

"""The UI: its services, its schedule and its sensors."""

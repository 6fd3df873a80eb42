"""report.html, made from the published warehouse alone."""

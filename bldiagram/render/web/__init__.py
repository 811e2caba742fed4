"""HTML for the report and for notebooks."""

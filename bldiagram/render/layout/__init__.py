"""Where nodes go and how arcs run. Nothing here knows what a node shows, only how much room it takes."""

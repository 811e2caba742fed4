"""Named nodes, their validation, the graph, and results by name."""

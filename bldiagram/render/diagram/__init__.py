"""The pieces of an influence diagram: what it says, and its nodes, arcs, labels and legend."""

"""Arrays in, arrays out: no names, files or pictures.

A *stack* is many matrices of one shape, with the last axis running over them. A *root* of a variance V is any S
with V = S Sᵀ. An *element* is one scalar of one node, and elements are numbered across the whole network.
"""

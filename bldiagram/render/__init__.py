"""Pictures, plots and reports, made from result records alone."""

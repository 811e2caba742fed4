"""`python -m bldiagram` is the `bldiagram` command."""

from bldiagram.cli import main

main(prog_name="bldiagram")

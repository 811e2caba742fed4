"""What every picture is made of: geometry, text, markup, colours, marks, axes and the page."""

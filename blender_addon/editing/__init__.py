"""Makes, copies and splits plants, and gives them other graphs."""

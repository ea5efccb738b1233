"""The formula grammar, and one reader and writer for each format."""

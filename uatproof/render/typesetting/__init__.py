"""Mathematics and text for a page: a list of steps, which LaTeX and Markdown each print."""

"""Works out, exactly, the steps that a reader wants and a verdict did not need. What is too large to show is None."""

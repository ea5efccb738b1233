"""Makes certificates: gathers the evidence of a verdict, and searches for a proof of each goal it comes to."""

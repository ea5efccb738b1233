"""uatproof and its peers, measured side by side."""

"""What the claims are judged by. Nothing here imports uatproof."""

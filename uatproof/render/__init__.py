"""Evidence into words. Nothing here decides anything."""

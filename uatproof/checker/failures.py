"""The two ways in which a replay can fail."""


class Rejected(Exception):
    """The certificate does not stand. The message says which step fails."""


class Unchecked(Exception):
    """The certificate may be right, but this checker cannot tell. The message says why."""

"""Failures that a user can mend."""


class UserError(Exception):
    """Its text is one line, shown as it is, that names the cause and the cure."""

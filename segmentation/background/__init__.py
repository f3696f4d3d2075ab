"""The room behind the speaker, learned wherever it shows or from a scan."""

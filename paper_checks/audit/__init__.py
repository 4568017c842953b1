"""The `check` command and its reports."""

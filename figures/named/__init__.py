"""The named figures of the `figure` command."""

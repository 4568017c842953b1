"""Calls that combine the others: analyze and sweep."""

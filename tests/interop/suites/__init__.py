"""The cases, one module for each peer."""

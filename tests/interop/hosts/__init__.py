"""Runs real hosts against a mock model, to see what that model gets of a server."""

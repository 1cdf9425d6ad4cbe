"""Builds mcpcli for Windows, and runs it under Wine."""

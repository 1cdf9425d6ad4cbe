"""What the suites stand on: packages, processes, real servers, and the binary under test."""

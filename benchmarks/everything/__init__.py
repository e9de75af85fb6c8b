"""Every command and dashboard page, on inputs of several sizes."""

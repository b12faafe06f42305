"""The state of a workspace's files: `opening.py` takes it, and `scan.py` compares the disk with it."""

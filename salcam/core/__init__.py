"""What every other package builds on: frames, results, resizing, errors and threads."""

"""From a picture to electrode levels, and from those to a percept."""

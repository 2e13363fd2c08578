"""Drawing a result for people to look at."""

"""The live page and the loop that feeds it."""

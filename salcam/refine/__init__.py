"""The networks that turn an initial mask into the object's mask."""

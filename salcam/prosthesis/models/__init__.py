"""From stimulus to percept: the phosphenes in space, and their fading in time."""

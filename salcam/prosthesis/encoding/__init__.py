"""From picture to stimulus: one level for each electrode."""

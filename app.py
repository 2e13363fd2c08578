"""Starts the command line: ``python app.py`` is the same as ``salcam``."""

from salcam.cli.main import main

if __name__ == "__main__":
    main()

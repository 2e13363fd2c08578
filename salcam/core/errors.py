"""The one exception that salcam raises for faults its user can mend."""


class SalcamError(ValueError):
    """Bad input, settings or surroundings. The message names the cause and the next step."""

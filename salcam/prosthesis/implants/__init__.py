"""The devices, and where their electrodes lie on the retina."""

from salcam.prosthesis.implants.devices import CUSTOM, IMPLANTS

__all__ = ["CUSTOM", "IMPLANTS"]

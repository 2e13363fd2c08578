"""Settings of the views."""

import re
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field

from salcam.core.settings import Settings

View = Literal["compare", "highlight", "overlay", "phosphene", "wearer", "saliency", "mask"]
VIEWS: tuple[str, ...] = get_args(View)
MOST_MAGNIFICATION = 8
Colours = Literal[
    "natural",
    "white-on-black",
    "yellow-on-black",
    "yellow-on-blue",
    "black-on-white",
    "black-on-yellow",
]


def _as_hex(colour: str) -> str:
    """Spell a CSS colour as ``#rrggbb``."""
    if re.fullmatch("#[0-9a-f]{6}", colour):
        return colour
    from PIL import ImageColor

    if re.fullmatch("([0-9a-fA-F]{3}){1,2}", colour):
        colour = f"#{colour}"
    try:
        return "#" + bytes(ImageColor.getrgb(colour)[:3]).hex()
    except ValueError:
        raise ValueError("Give a colour such as yellow or '#ffff00'.") from None


Colour = Annotated[str, AfterValidator(_as_hex)]


class ViewSettings(Settings):
    name: View = Field("compare", description=f"What to draw: {', '.join(VIEWS)}.")
    strength: float = Field(
        0.7, ge=0, le=1, description="How far highlight fades the background; 1 hides it."
    )
    keep_detail: bool = Field(
        True, description="The fade spares edges, text and dark things; false fades all evenly."
    )
    background_colour: Colour = Field(
        "#000000", description="What the background fades to: a name or '#rrggbb'."
    )
    outline_colour: Colour = Field("#ffe600", description="The object's outline.")
    outline_width: float = Field(
        1.2, ge=0, le=5, description="In percent of the picture's longer side; 0 draws none."
    )
    magnifier: Literal["hand", "follow", "fit"] = Field(
        "hand", description="hand: stays at the centre set; follow: on the object; fit: zooms too."
    )
    magnification: float = Field(
        1, ge=1, le=MOST_MAGNIFICATION, description="Of highlight; the fit magnifier sets its own."
    )
    centre_x: float = Field(
        0.5, ge=0, le=1, description="What is magnified by hand: 0 is the left edge, 1 the right."
    )
    centre_y: float = Field(0.5, ge=0, le=1, description="Likewise: 0 is the top, 1 the bottom.")
    lift: float = Field(
        0, ge=0, le=1, description="How far highlight raises a dark object's contrast."
    )
    colours: Colours = Field(
        "natural", description="Or reading colours, such as yellow-on-black or black-on-white."
    )
    flash_guard: bool = Field(
        True, description="Dim parts of the highlight and the overlay while they would flash."
    )
    strict_flash_guard: bool = Field(
        False, description="Dim texture that sweeps past too, as when magnified or reading."
    )
    field_loss: Literal["scotoma", "tunnel"] = Field(
        "scotoma", description="In the wearer view: scotoma, blind at the gaze; tunnel, around it."
    )
    field_loss_deg: float = Field(
        24, ge=0, le=160, description="Diameter of that scotoma or tunnel, degrees."
    )
    residual_blur_deg: float = Field(
        0.25, ge=0, le=5, description="Blur of the sight that is left (Gaussian sigma), degrees."
    )

"""Settings of the views."""

import re
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field

from salcam.core.settings import Settings

View = Literal["compare", "highlight", "overlay", "phosphene", "saliency", "mask"]
VIEWS: tuple[str, ...] = get_args(View)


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
    background_colour: Colour = Field(
        "#000000", description="What the background fades to: a name or '#rrggbb'."
    )
    outline_colour: Colour = Field("#ffe600", description="The object's outline.")
    outline_width: float = Field(
        1.2, ge=0, le=5, description="In percent of the picture's longer side; 0 draws none."
    )

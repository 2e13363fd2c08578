"""Turn the official CascadePSP into an ONNX file for ``salcam --refiner FILE.onnx``."""

import copy
import hashlib
import http.client
import logging
import shutil
import tempfile
import urllib.request
import warnings
from pathlib import Path

import click
import torch
from segmentation_refinement.models.psp.pspnet import RefinementModule
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from salcam.core.errors import SalcamError
from salcam.media.output import safe_output

URL = "https://github.com/hkchengrex/CascadePSP/releases/download/v1.0/model"
MD5 = "7478d4a9c42ab52beb6d7e9683402fe0"


def download(url: str, md5: str, path: Path) -> None:
    """Save ``url`` as ``path``, and check it against ``md5``."""
    try:
        with (
            urllib.request.urlopen(url, timeout=60) as response,
            tqdm.wrapattr(response, "read", response.length, disable=None) as source,
            path.open("wb") as file,
        ):
            shutil.copyfileobj(source, file)
    except (OSError, http.client.HTTPException) as error:
        raise SalcamError(
            f"Cannot download {url}: {error}.\nFetch it another way, and pass it with --weights."
        ) from None
    with path.open("rb") as saved:
        found = hashlib.file_digest(saved, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
    if found != md5:
        raise SalcamError(f"The download from {url} has the MD5 {found}, not {md5}. Try again.")


def load(weights: Path) -> RefinementModule:
    """Read a checkpoint's tensors, and nothing else that it may hold, into the network."""
    module = RefinementModule()
    try:
        state = torch.load(weights, map_location="cpu", weights_only=True)
        module.load_state_dict({key.removeprefix("module."): value for key, value in state.items()})
    except Exception as error:  # torch raises many kinds on a damaged or foreign file
        raise SalcamError(
            f"{weights} does not hold CascadePSP's weights, or is cut short. Get them from {URL}."
        ) from error
    return module


def seeded() -> RefinementModule:
    """The network with random weights: as much work as the official one, for tests and timing."""
    torch.manual_seed(1)  # a seed whose masks hold both object and background
    module = RefinementModule()
    # With torch's own starting weights the signal overflows, and every map is all 0 or all 1.
    for layer in module.modules():
        if isinstance(layer, nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight, nonlinearity="linear")
        elif isinstance(layer, nn.BatchNorm2d):
            nn.init.uniform_(layer.weight, 0.8, 1.2)
            nn.init.normal_(layer.bias, std=0.1)
    for parameter in module.final_21.parameters():
        parameter.data *= 8  # spreads the maps over [0, 1]
    return module.eval()


def export(module: RefinementModule, path: Path) -> None:
    """Write ``module`` as one ONNX file that takes any size in multiples of 8."""
    height, width = (8 * torch.export.Dim(name, min=2) for name in ("rows", "columns"))
    planes = [torch.zeros(1, channels, 56, 72) for channels in (3, 1, 1)]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            _Cascade(module).eval(),
            (*planes, torch.tensor(False)),
            path,
            input_names=["image", "mask", "coarse", "local"],
            output_names=["maps"],
            dynamic_shapes=[*[{2: height, 3: width}] * 3, None],
            external_data=False,
            verbose=False,
        )


class _Cascade(nn.Module):
    """Both steps in one graph: the local one is given the coarse mask that the global one finds."""

    def __init__(self, module: RefinementModule) -> None:
        super().__init__()
        self.net = copy.deepcopy(module)
        for stage in self.net.psp.stages:
            stage[0] = _Pool(stage[0].output_size[0])

    def forward(self, image: Tensor, mask: Tensor, coarse: Tensor, local: Tensor) -> Tensor:
        net = self.net
        first = net.final_28(net.psp(net.feats(torch.cat([image, mask, mask, mask], 1))[0]))
        first = functional.interpolate(first, scale_factor=8, mode="bilinear").tanh()
        maps = net(image, mask, torch.where(local, coarse, first))
        return torch.cat([maps["pred_224"], maps["pred_56_2"]], 1)


class _Pool(nn.Module):
    """Adaptive average pooling as two matrix products; ONNX has none for a free size."""

    def __init__(self, bins: int) -> None:
        super().__init__()
        self.bins = bins

    def forward(self, features: Tensor) -> Tensor:
        return self._means(features.shape[2]) @ features @ self._means(features.shape[3]).T

    def _means(self, size: int) -> Tensor:
        cell, bin_ = torch.arange(size), torch.arange(self.bins)[:, None]
        overlaps = ((cell + 1) * self.bins > bin_ * size) & (cell * self.bins < (bin_ + 1) * size)
        return overlaps.float() / overlaps.float().sum(1, keepdim=True)


@click.command()
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), default="cascadepsp.onnx", show_default=True
)
@click.option(
    "--weights",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A checkpoint to use, instead of downloading the official one (271 MB).",
)
@click.option("--overwrite", is_flag=True, help="Replace the output if it exists.")
def main(output: Path, weights: Path | None, overwrite: bool) -> None:
    """Turn the official CascadePSP into an ONNX file."""
    try:
        with (
            safe_output(output, overwrite, [weights] if weights else []) as draft,
            tempfile.TemporaryDirectory() as folder,
        ):
            if weights is None:
                download(URL, MD5, weights := Path(folder, "model"))
            module = load(weights)
            click.echo("Exporting; this takes about a minute.", err=True)
            export(module, draft)
    except SalcamError as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Wrote {output}. Use it with: salcam live --refiner {output}")


if __name__ == "__main__":
    main()

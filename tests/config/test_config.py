import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from salcam.config import Config, as_config
from salcam.config.file import MAX_BYTES
from salcam.core.errors import SalcamError

ROOT = Path(__file__).parents[2]
KEYS = [f"{name}.{key}" for name, section in Config() for key in type(section).model_fields]
CLEAN = """\
tracking:
  keyframe_interval_s: 0.01
view:
  name: mask
  outline_colour: '#ffff00'  # 5 µm
implant:
  rho: null
output:
  sound: false
"""
MEANT = {
    "tracking.keyframe_interval_s": 0.01,
    "view.name": "mask",
    "view.outline_colour": "#ffff00",
    "output.sound": False,
}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("config") / "mine.yaml"

    def load(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Config.load(path)

    return load


def test_config_yaml_is_what_the_code_prints():
    stored = (ROOT / "config.yaml").read_text("utf-8")
    assert stored == Config().to_yaml(), "run: salcam config > config.yaml"


def test_printed_settings_are_plain_yaml_with_a_comment_each():
    text = Config().to_yaml()
    assert yaml.safe_load(text) == Config().model_dump(mode="json")
    comments = re.findall(r"^  \w+: .*? # (.+)$", text, re.MULTILINE)
    assert len(comments) == len(KEYS)
    assert "None" not in comments


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),  # PowerShell's `salcam config > mine.yaml`
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("  ", "\t").replace(": 0", ":\t0"),
        CLEAN.replace("  ", "\xa0\xa0"),
        "---\n" + CLEAN + "saliency:\n  # scales: 3\nrefiner: {}\n",
        *(CLEAN.replace("0.01", number) for number in ["1e-2", "1E-02", ".01", '"0.01"']),
        *(CLEAN.replace("false", word) for word in ["off", "no", "No", "FALSE", "0"]),
        *(CLEAN.replace("null", word) for word in ["", "~", "None"]),
        *(CLEAN.replace("'#ffff00'", c) for c in ["#ff0", "#FFFF00", "ffff00", "Yellow"]),
        CLEAN.replace("'#ffff00'  #", "  #ffff00ff#"),
        CLEAN.replace("'#ffff00'", "#default\n    yellow"),
        CLEAN.replace("outline_colour: '#ffff00'", '"outline_colour": #bad\n    yellow'),
        CLEAN.replace("'#ffff00'", "#fade_test\n    yellow"),
        CLEAN.replace(
            "name: mask\n  outline_colour: '#ffff00'", "{outline_colour: #a\n yellow, name: mask}"
        ),
        CLEAN.replace("  outline_colour: '#ffff00'", "view.outline_colour: #ff0"),
        CLEAN.replace("mask", "Mask"),
        "".join(f"{key}: '{value}'\n" for key, value in MEANT.items()),
    ],
    ids=lambda _: "",
)
def test_a_file_as_people_save_it_means_the_same(load, saved):
    assert load(saved) == Config().updated(MEANT)


@pytest.mark.parametrize("saved", ["", "\ufeff", "\r\n", "# nothing\n", "---\n"])
def test_an_empty_file_gives_the_defaults(load, saved):
    assert load(saved) == Config()


def test_yaml_does_not_guess_types(load):
    config = load("refiner: {model: no}\nstimulation: {seed: 010}\nview: {outline_colour: 001100}")
    assert (config.refiner.model, config.stimulation.seed) == ("no", 10)
    assert config.view.outline_colour == "#001100"


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        ("view:\n  outline_color: red", "'view.outline_color'. The nearest is view.outline_colour"),
        ("veiw:\n  name: mask", "The nearest is view.name"),
        ("implant:\n  dropout: 0.1", "The nearest is stimulation.dropout"),
        ("view:\nstrength: 1", "The nearest is view.strength"),
        ("implant: prima", "implant is a section, not a setting. It holds implant.name"),
        ("view:\n  strength: 1.5", "view.strength cannot be '1.5'. .*at least 0 and at most 1"),
        ("view:\n  strength: 0,5", "'0,5'. It must be a number"),
        ("view:\n  strength: nan", "view.strength cannot be 'nan'"),
        ("view:\n  strength:", "view.strength has no value"),
        ("saliency:\n  scales: 2.5", "a whole number, at least 1 and at most 8"),
        ("view:\n  name: hilight", "'compare', 'highlight'"),
        ("view:\n  outline_colour: bleu", "'bleu'. Give a colour such as yellow"),
        ("view:\n  outline_colour: # ff0", "view.outline_colour has no value"),
        ("view:\n  outline_colour: #ff", "'#ff'. Give a colour"),
        ("view:\n  outline_colour: #bad idea", "Not valid YAML on line 2"),
        ("output:\n  sound: maybe", "true or false"),
        ("implant:\n  name: argus3", "argus2, argus1"),
        ("implant:\n  electrodes: [{name: a, x: 1}]", "electrodes.0.y has no value.*x: 0, y: 0"),
        ("view:\n  name: mask\n  name: overlay", "name appears again on line 3"),
        ("view:\n  name: mask\nview:\n  strength: 1", "view appears again on line 3"),
        ("view:\n  name: mask\nview.name: overlay", "view.name is set twice"),
        ("view:\n  name: mask\n   strength: 1", "Not valid YAML on line 3"),
        ("- view", "Expected sections"),
        ("# µ".encode("cp1252"), "Save it as UTF-8"),
        ("[" * 5000, "Not valid YAML"),
        ("#" * (MAX_BYTES + 1), "2 MB at most"),
    ],
    ids=lambda text: repr(text[:30]),
)
def test_a_fault_is_named_with_its_remedy(load, saved, said):
    with pytest.raises(SalcamError, match=f"mine.yaml: .*{said}") as error:
        load(saved)
    assert "\n" not in str(error.value)


def test_aliases_are_never_expanded(load):
    lists = ["&a0 [x, x]", *(f"&a{n + 1} [*a{n}, *a{n}]" for n in range(60))]
    for key in "view.name", "implant.electrodes", "implant.name":
        with pytest.raises(SalcamError, match=key):
            load(f"{key}: [{', '.join(lists)}]")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SalcamError, match=r"gone\.yaml: No such file"):
        Config.load(tmp_path / "gone.yaml")


def test_a_config_argument_may_be_none_a_config_or_a_path(tmp_path):
    path, meant = tmp_path / "mine.yaml", Config().updated(MEANT)
    path.write_text(CLEAN, "utf-8")
    assert as_config(None) == Config()
    assert as_config(meant) is meant
    assert as_config(path) == as_config(str(path)) == meant
    for wrong in MEANT, Config, 3, b"mine.yaml":
        with pytest.raises(SalcamError, match="config must be a Config"):
            as_config(wrong)
    for unreadable in "", "a\0b", tmp_path:
        with pytest.raises(SalcamError, match="salcam config"):
            as_config(unreadable)


def test_a_path_is_taken_as_a_settings_value(tmp_path):
    path = tmp_path / "mine.onnx"
    assert Config().updated({"refiner.model": path}).refiner.model == str(path)
    assert Config(refiner={"model": path}).refiner.model == str(path)


def test_updates_add_up_and_leave_the_original():
    first = Config().updated({"view.strength": 1})
    second = first.updated({"view.name": "mask"})
    assert (second.view.strength, second.view.name, first.view.name) == (1, "mask", "compare")


def test_listed_electrodes_survive_printing(load):
    config = load(
        "implant:\n  electrodes:\n  - {name: 1, x: 0, y: 1e2}\n  - {name: 'null', x: 5, y: 0}"
    )
    assert [(e.name, e.y) for e in config.implant.electrodes] == [("1", 100), ("null", 0)]
    assert load(config.to_yaml()) == config


@given(st.sampled_from(KEYS), st.text() | st.floats() | st.integers() | st.booleans() | st.none())
def test_any_value_is_refused_by_name_or_survives_printing(load, key, value):
    try:
        config = Config().updated({key: value})
    except SalcamError as error:
        assert key.partition(".")[0] in str(error)
    else:
        assert load(config.to_yaml()) == config


@given(st.text("ab #:'\"\t\n\\{}[],µ~", min_size=1) | st.just("colour: #fff"))
def test_any_file_name_survives_printing(load, name):
    config = Config().updated({"refiner.model": name})
    assert load(config.to_yaml()) == config


@given(st.lists(st.sampled_from([*"\n\n:-?[]{}&*!|,' ", "  ", "view", "name", "mask", "~", ": "])))
def test_any_text_loads_or_is_refused(load, pieces):
    try:
        assert isinstance(load("".join(pieces)), Config)
    except SalcamError as error:
        assert "mine.yaml" in str(error)

"""Gaze files as trackers and spreadsheets save them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from salcam.core.errors import SalcamError
from salcam.media.gaze_file import read_gaze

CLEAN = "time_s,x,y\n0.02,0.25,0.75\n0.04,,\n0.06,-0.1,1.2\n"


def read(folder, text, encoding="utf-8"):
    (folder / "gaze.csv").write_bytes(text.encode(encoding))
    return read_gaze(folder / "gaze.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n\r\n"),
        "sep=;\nMüller, trial 1;;\n" + CLEAN.replace(",", ";").replace(".", ",") + ";;\nEnd;;",
        'Y ,note, Time (s),X\n75%,"a, b",2E-02,"0,25"\n#N/A,,.04,#N/A\n1.2,,0.06,-0.1,,\n',
        *[
            CLEAN.replace(",,", blink)
            for blink in (",NaN,nan", ",0,0", ",-1,-1", ",.,.", ",.3,#DIV/0!", "")
        ],
        CLEAN.replace(",,", ",NA,NA").replace(",", "   "),
    ],
)
def test_every_form_gives_the_same_gaze(tmp_path, text, encoding):
    gaze = read(tmp_path, text, encoding)
    places = [gaze.at(time_s) for time_s in (0, 0.02, 0.059 - 1e-4, 0.06, 99)]
    assert places == [(0.5, 0.5), (0.25, 0.75), (0.25, 0.75), (-0.1, 1.2), (-0.1, 1.2)]
    assert gaze.blinks == 1


@pytest.mark.parametrize("time_s", ["1,200.5", "1.200,5", "1\xa0200,5"])
def test_a_long_recording_may_group_its_thousands(tmp_path, time_s):
    assert read(tmp_path, f"time_s;x;y\n# late, and long;;;;\n{time_s};0;1").times_s == [1200.5]


def test_a_typed_corner_is_no_blink(tmp_path):
    assert read(tmp_path, "time_s,x,y\n0,0,0\n1,1,1").at(0.5) == (0, 0)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "time_s, x and y"),
        ("time_ms,x,y\n0,0.5,0.5", "time_s, x and y"),
        ("time_s,x,y,x\n0,0.5,0.5,0.4", "twice"),
        ("time_s,x,y\n0,,", "No row"),
        ("time_s,x,y\n0,640,360", "Line 2 .* not pixels"),
        ("time_s,x,y\n0,3.5,-2\n1,4,1", "degrees"),
        ("time_s,x,y\n0,inf,0.5", "Line 2"),
        ("time_s,x,y\n0,0,5,0,5", "Line 2 .* decimal commas"),
        ("time_s,x,y\n1,0.5,0.5\n\n0,0.5,0.5", "back on line 4"),
        ("time_s,x,y\n00:01.5,0.5,0.5", "Line 2 has '00:01.5' for time_s"),
        ("time_s,x,y\n,0.5,0.5", "Line 2 has '' for time_s"),
        ("time_s,x,y\n0,left,0.5", "Line 2 has 'left' for x"),
        ("time_s,x,y\n#REF!,0.5,0.5", "Line 2 has '#REF!' for time_s"),
        ("PK\x03\x04", "Save it as CSV"),
    ],
)
def test_what_is_unclear_is_refused_by_its_line(tmp_path, text, said):
    with pytest.raises(SalcamError, match=f"gaze.csv.*{said}"):
        read(tmp_path, text)


@given(st.text('0123456789.,;"\t\n -eE%xy\0', max_size=60))
def test_any_text_gives_a_place_or_a_message(tmp_path_factory, text):
    try:
        gaze = read(tmp_path_factory.mktemp("gaze"), "time_s,x,y\n0,0.5,0.5\n" + text)
    except SalcamError:
        return
    assert np.isfinite(gaze.at(1e9)).all()

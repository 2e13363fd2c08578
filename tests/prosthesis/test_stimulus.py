import csv
import io

import numpy as np
import pytest

from salcam import Config, SalcamError
from salcam.prosthesis.stimulus import StimulusWriter


def written(names, *rows):
    file = io.StringIO()
    writer = StimulusWriter(file, names)
    for time_s, levels in rows:
        writer.write(time_s, np.float32(levels))
    return list(csv.reader(io.StringIO(file.getvalue())))


def test_rows_read_back():
    header, *rows = written(["A1", "A2"], (0, [0, 1]), (3600 + 1 / 30, [1 / 3, 1e-7]))
    assert header == ["time_s", "A1", "A2"]
    expected = [[0, 0, 1], [3600 + 1 / 30, 1 / 3, 1e-7]]
    np.testing.assert_allclose(np.array(rows, float), expected, atol=1e-6)


def test_names_stay_text():
    formulas, plain = ["=1+1", "+x", "-x", "@SUM(A1)", " =2"], ['a,"b"', "50%", "électrode"]
    assert written(formulas + plain)[0][1:] == [f"'{name}" for name in formulas] + plain


def listing(*names):
    electrodes = [{"name": name, "x": 100 * i, "y": 0} for i, name in enumerate(names)]
    return Config().updated({"implant.electrodes": electrodes})


def test_a_list_of_electrodes_chooses_the_custom_array():
    assert listing(1, 2).implant.name == "custom"
    assert listing(1, 2).updated({"implant.name": "prima"}).implant.name == "prima"


@pytest.mark.parametrize("name", ["a", "time_s", "b;=1", "b\n=1"])
def test_a_name_that_cannot_be_one_column_is_refused(name):
    with pytest.raises(SalcamError, match=r"its own name|cannot head a column"):
        listing("a", name)

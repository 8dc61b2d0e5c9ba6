import pickle
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest

import oribi

ROOT = """!Any
components:
  - !GroupFilter {groups: [0, 1], components: !Include rock.yaml}
"""
ROCK = """!LuaMap
returns: [mu, rho]
function: |
  function f(p) return {mu = math.sqrt(-p.z), rho = p.x + 2 * p.y} end
"""


@pytest.fixture
def path(tmp_path):
    folder = tmp_path / "a model"
    folder.mkdir()
    (folder / "rock.yaml").write_text(ROCK)
    (folder / "root.yaml").write_text(ROOT)
    return folder / "root.yaml"


def test_evaluate_model_is_as_in_easi(path):
    points = [[1, 2, -9], [3, 4, -16]]
    values = oribi.evaluate_model(points, np.array([0, 1]), ["rho", "mu"], str(path))
    assert [(name, list(each)) for name, each in values.items()] == [
        ("rho", [5, 11]),
        ("mu", [3, 4]),
    ]
    assert oribi.evaluate_model(np.empty((0, 3)), [], ["mu"], path)["mu"].shape == (0,)
    with pytest.raises(oribi.FaultError, match="no component"):
        oribi.evaluate_model(points, [0, 2], ["mu"], path)
    with pytest.raises(ValueError, match="shape"):
        oribi.evaluate_model(np.transpose(points), [0, 1], ["mu"], path)


def test_a_pickled_model_carries_its_includes(path):
    stored = pickle.dumps(oribi.load(path, inputs=["z", "y", "x"], outputs=["rho"]))
    shutil.rmtree(path.parent)
    model = pickle.loads(pickle.dumps(pickle.loads(stored)))
    assert model(0, 1, 5) == {"rho": 7}
    assert "rock.yaml:1" in oribi.explain(model, x=1, y=1, z=1)


def test_check_broadcasts_and_counts(path):
    model = oribi.load(path)
    report = oribi.check(
        model, x=np.arange(50_000), y=1, z=[[-4], [1], [-9]], group=[[0], [1], [2]]
    )
    assert (report.points, report.failed, report.ok) == (150_000, 50_000, False)
    assert report.ranges == {"mu": (2, 2), "rho": (2, 50_001)}
    assert (report.nan, report.infinite) == ({"mu": 50_000, "rho": 0}, {"mu": 0, "rho": 0})
    assert "`mu` is NaN at 50000 points" in str(report)
    assert oribi.check(model, x=0, y=0, z=0).ok
    with pytest.raises(TypeError, match="`z` has no value"):
        oribi.check(model, x=0, y=0)


def test_explain_sees_what_is_bound():
    kernel = oribi.compile("param k = 0; extern g(a); f(x) { return log(g(x) - k); }")
    kernel = kernel.bind(k=5, g=lambda a: 2 * a)
    assert oribi.explain(kernel, x=1).endswith("first NaN arose at <source>:1: log(-3) = NaN")
    with pytest.raises(oribi.Error, match="specialised"):
        oribi.explain(kernel.specialise(), x=1)


def test_plot_writes_both_formats(path):
    picture = oribi.plot(oribi.load(path), x=(0, 1, 20), z=(-1, 1, 20), y=0)
    assert picture._repr_png_().startswith(b"\x89PNG")
    picture.log().save(path.with_suffix(".svg"))
    texts = {each.text for each in ElementTree.parse(path.with_suffix(".svg")).iter()}
    assert {"root, y = 0", "mu", "rho", "x", "z", "NaN", "not positive"} <= texts
    with pytest.raises(ValueError, match="formats"):
        picture.save(path)
    assert path.read_text() == ROOT

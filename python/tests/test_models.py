import numpy as np
import pytest

import oribi

MODEL = """!Any
components:
  - !GroupFilter
    groups: [0, 1]
    components: !LuaMap
      returns: [mu, Q]
      function: |
        function f(x)
          if x.z > 0 then print("in the air") end
          return {mu = x.x - x.z, Q = 50}
        end
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "rock.yaml").write_text(MODEL)
    return tmp_path / "rock.yaml"


def test_a_model_loads_like_a_source(path):
    rock = oribi.load(path)
    assert (rock.inputs, rock.outputs) == (("x", "y", "z", "group"), ("Q", "mu"))
    assert rock(1, 2, -3) == {"Q": 50, "mu": 4}
    assert rock(1, 2, -3, group=np.array([0, 1]))["mu"].tolist() == [4, 4]
    assert oribi.load(path, inputs=["z", "x"], outputs=["mu"], true_axes=True)(-3, 1) == {"mu": 4}


def test_an_uncovered_point_is_named(path):
    with pytest.raises(oribi.Error, match=r"(?s)rock.yaml:1:1.*group=7"):
        oribi.load(path)(1, 2, -3, [0, 7])


def test_what_a_script_prints_is_one_warning(path):
    rock = oribi.load(path)
    with pytest.warns(oribi.SourceWarning, match="in the air") as caught:
        rock(0, 0, [1, 2])
        rock(0, 0, 3)
    assert len(caught) == 1
    assert [warning.line for warning in rock.warnings] == [9]

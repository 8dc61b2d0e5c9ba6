"""Sources, options and diagnostics."""

import doctest
import importlib.metadata
import pickle

import pytest

import oribi

ROCK = "rho(z) { return 2670; } rock(z) -> (density, mu) { density = rho(z); mu = density * z^2; }"


def test_a_kernel_describes_itself():
    rock = oribi.compile(ROCK, "rock", outputs=["mu", "density"], isa="interp", math="fast", threads=None)
    assert (rock.name, rock.inputs, rock.outputs) == ("rock", ("z",), ("mu", "density"))
    assert (rock.isa, rock.math, rock.fallback, rock.warnings) == ("interp", "fast", None, ())
    assert repr(rock) == "<oribi.Kernel rock(z) -> (mu, density)>"
    assert oribi.compile(ROCK, function="rock", outputs="mu")(2) == {"mu": 10680}


def test_errors_carry_their_diagnostics_even_through_a_pickle(tmp_path):
    path = tmp_path / "typo.oribi"
    path.write_text("f(depth) {\n  return 3 * depht;\n}")
    with pytest.raises(oribi.SourceError, match="did you mean `depth`") as raised:
        oribi.load(path)
    error = pickle.loads(pickle.dumps(raised.value))
    (diagnostic,) = error.diagnostics
    assert (diagnostic.file, diagnostic.line, diagnostic.column) == (str(path), 2, 14)
    assert "depht" in diagnostic.message
    assert str(diagnostic) == str(error)


def test_other_failures_are_also_pythons_usual_exceptions():
    with pytest.raises(OSError, match="missing.oribi"):
        oribi.load("missing.oribi")
    with pytest.raises(ValueError, match="did you mean `math`"):
        oribi.compile(ROCK, "rho", maths="fast")
    with pytest.raises(oribi.Error, match="rho, rock"):
        oribi.compile(ROCK)


def test_warnings_point_at_the_caller():
    with pytest.warns(oribi.SourceWarning, match="0.5.0") as caught:
        kernel = oribi.compile("f() { return 0.5.0; }")
    assert [warning.filename for warning in caught] == [__file__]
    assert kernel.warnings[0].line == 1


def test_the_package_is_as_it_says():
    assert oribi.__version__ == importlib.metadata.version("oribi")
    assert tuple(doctest.testmod(oribi)) == (0, 3)

"""The samples in the manual work as shown, against the prefix that PKG_CONFIG_PATH names.

A block of C, C++ or Fortran is a whole program if a `text` block follows it, which is what it prints.
"""

import doctest
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = {path.name: path.read_text() for path in sorted(ROOT.glob("docs/*.md"))}
PROGRAM = re.compile(r"^```(c|cpp|fortran)\n((?:(?!```).*\n)*)```\n\n```text\n((?:(?!```).*\n)*)```", re.MULTILINE)
PROGRAMS = [(page, *match) for page, text in PAGES.items() for match in PROGRAM.findall(text)]
COMPILERS = {
    "c": ["cc", "-std=c99", "main.c"],
    "cpp": ["c++", "-std=c++17", "main.cpp"],
    "fortran": ["gfortran", "-std=f2008", "main.f90"],
}


def run(folder, *command):
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def package(name, *query):
    return run(ROOT, "pkg-config", *query, name).split()


def test_every_language_has_a_sample():
    assert {language for page, language, _, _ in PROGRAMS if page == "embedding.md"} == set(COMPILERS)


@pytest.mark.parametrize(("page", "language", "source", "shown"), PROGRAMS, ids=[f"{p[0]}-{p[1]}" for p in PROGRAMS])
def test_programs_print_what_is_shown(page, language, source, shown, tmp_path):
    library = "impalajit" if page == "impalajit.md" else "oribi"
    (lib,), (include,) = package(library, "--variable=libdir"), package(library, "--variable=includedir")
    *compiler, file = COMPILERS[language]
    (tmp_path / file).write_text(source)
    files = [f"{include}/oribi.f90", file] if language == "fortran" else [file]
    run(tmp_path, *compiler, "-Wall", "-Werror", *files, *package(library, "--cflags", "--libs"), f"-Wl,-rpath,{lib}")
    assert run(ROOT / "examples", tmp_path / "a.out") == shown


def test_the_cmake_project_builds(tmp_path):
    (project,) = re.findall(r"```cmake\n(.*?)```", PAGES["installing.md"], re.DOTALL)
    (tmp_path / "CMakeLists.txt").write_text(project)
    (tmp_path / "main.cpp").symlink_to(ROOT / "examples/hello/hello.cpp")
    (lib,) = package("oribi", "--variable=libdir")
    run(tmp_path, "cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={lib}/..")
    run(tmp_path, "cmake", "--build", "build")
    assert run(ROOT / "examples", tmp_path / "build/solver") == "4.5 4.5 1.25\n"


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if "```pycon" in text])
def test_python_sessions_print_what_is_shown(page, monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    blocks = re.findall(r"```pycon\n(.*?)```", PAGES[page], re.DOTALL)
    session = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner().run(session)
    assert attempted and not failed


def test_the_stated_rust_version_is_that_of_the_crates():
    (version,) = re.findall(r'^rust-version = "(.*)"', (ROOT / "Cargo.toml").read_text(), re.MULTILINE)
    for text in (PAGES["installing.md"], (ROOT / "README.md").read_text()):
        assert set(re.findall(r"Rust (\d\.\d+)", text)) == {version}

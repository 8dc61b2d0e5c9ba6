//! Functions become NetCDF files, and those become grids.

use crate::Desk;

const WRITE: &str = "oribi eval echo.oribi --grid x=0:4:5,y=30:10:3 -o echo.nc";

#[test]
fn ncdump_and_xarray_open_the_results() {
    let desk = Desk::new();
    let dump = desk.output(&format!("{WRITE}; ncdump -v y echo.nc"));
    assert!(dump.contains("double b(x, y) ;") && dump.contains("y = 30, 20, 10 ;"), "{dump}");
    let script = "import xarray; data = xarray.open_dataset('echo.nc').sel(x=3, y=20)
print(float(data.a), float(data.b))";
    assert_eq!(desk.output(&format!("/usr/bin/python3 -W ignore -c \"{script}\"")), "3.0 20.0\n");
}

#[test]
fn the_results_serve_as_a_grid_which_no_run_replaces() {
    let desk = Desk::new();
    let grids = "grid a(x, y) { file = \"echo.nc\"; } grid b(x, y) { file = \"echo.nc\"; }";
    desk.write("sum.oribi", format!("{grids} sum(x, y) {{ return a(x, y) + b(x, y); }}"));
    let read = "mkdir away; cd away; oribi eval ../sum.oribi --at x=1.5,y=25";
    assert_eq!(desk.output(&format!("{WRITE}; {read}")), "sum\n26.5\n");
    desk.refuses("oribi eval sum.oribi --grid x=0:1:2,y=10 -o echo.nc", 2, "is an input");

    desk.write("old.nc", "old");
    desk.refuses("oribi eval sum.oribi --grid x=0:5:6,y=10 -o old.nc", 1, "outside the grid `a`");
    assert_eq!(desk.read("old.nc"), "old");
}

#[test]
fn a_long_run_shows_its_progress_on_a_terminal_and_can_be_interrupted() {
    let desk = Desk::new();
    desk.write("old.nc", "old");
    desk.write(
        "slow.oribi",
        "slow(x, y) { for (int i = 0; i < 50; i++) x = sin(x + y); return x; }",
    );
    let script = "import os, pty, signal, subprocess, termios
ours, theirs = pty.openpty()
termios.tcsetwinsize(theirs, (24, 80))
run = subprocess.Popen('oribi eval slow.oribi --threads 1 --grid x=0:1:1e4,y=0:1:1e4 -o old.nc'.split(), stderr=theirs)
os.close(theirs)
shown = b''
while b'% of 100,000,000 points' not in shown:
    shown += os.read(ours, 4096)
run.terminate()
print(run.wait() == -signal.SIGTERM)";
    desk.write("watch.py", script);
    assert_eq!(desk.output("TERM=xterm /usr/bin/python3 watch.py"), "True\n");
    assert_eq!(desk.read("old.nc"), "old");
}

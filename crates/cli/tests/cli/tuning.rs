//! `oribi tune`, and the use of its file.

use crate::Desk;

#[test]
fn a_thinned_sample_keeps_every_line_of_its_grid() {
    let desk = Desk::new();
    desk.write("f.oribi", "f(x, g) { return x * g; }");
    desk.output("oribi tune f.oribi --grid x=0:1:300000,g=1:2:2 --seconds 0.001 -o f.toml");
    let file = desk.output("tr -d ' \\n' < f.toml");
    assert!(file.contains("g=[1.0,2.0"), "{file}");
}

#[test]
fn points_outside_the_sample_of_an_inexact_version_get_a_warning() {
    let desk = Desk::new();
    desk.write("f.oribi", "f(x) { return x / 3; }");
    desk.write("s.toml", "goal = 'error >= 1'\npasses = false\nknobs.precision = ['f32']");
    desk.output("oribi tune f.oribi --grid x=0:1:100 --strategy s.toml -o f.toml");
    let at = |x| desk.output(&format!("oribi eval f.oribi --tuned f.toml --at x={x} 2>&1"));
    assert_eq!(at(1), "f\n0.3333333432674408\n");
    assert!(at(2).contains("warning: x=2.0 lies outside the tuning sample"));
}

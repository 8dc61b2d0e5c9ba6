//! `--set`, the options of loops and floats, and points that fail.

use crate::Desk;
use crate::numpy::python;

#[test]
fn params_are_set() {
    let desk = Desk::new();
    desk.write("f.oribi", "param a = 1, b, w[] = {0}; param bool on = false; f(x) { return a * x + b + w[len(w) - 1] + on; }");
    let eval = "oribi eval f.oribi --at x=2";
    assert_eq!(desk.output(&format!("{eval} --set b=10")), "f\n12\n");
    assert_eq!(
        desk.output(&format!("{eval} --set b=10 --set a=-3 --set b=20 --set w=100")),
        "f\n114\n"
    );
    assert_eq!(desk.output(&format!("{eval} --set w=1,2,300,b=10,on=true")), "f\n313\n");
    desk.refuses(eval, 1, "nothing is bound to `param b`");
    desk.refuses(&format!("{eval} --set B=1"), 1, "did you mean `b`?");
    desk.refuses(&format!("{eval} --set b=1,5"), 1, "takes a number, but is given an array");
    for wrong in ["b", "b=", "b=one", "b=a=1"] {
        desk.refuses(&format!("{eval} --set {wrong}"), 2, "--set");
    }
    let listed = "param a = 1.0\nparam b\nparam w[] = {...}\nparam bool on = 0\nf(x)\n";
    assert_eq!(desk.output("oribi check f.oribi"), listed);
}

#[test]
fn arrays_come_from_numpy_files() {
    let desk = Desk::new();
    desk.write("f.oribi", "param a[][][]; f(int i) { return a[i][2 - i][i + 2]; }");
    python(
        &desk,
        "a = np.arange(24).reshape(2, 3, 4)
np.save('c.npy', a)
np.save('fortran.npy', np.asfortranarray(a, '>f4'))
np.save('complex.npy', a * 1j)
np.lib.format.write_array_header_1_0(open('huge.npy', 'wb'), dict(descr='<f8', fortran_order=False, shape=(2**20,) * 3))
open('short.npy', 'wb').write(open('c.npy', 'rb').read()[:-1])",
    );
    let eval = "oribi eval f.oribi --grid i=0:1:2 --set a=@";
    for name in ["c.npy", "fortran.npy"] {
        assert_eq!(desk.output(&format!("{eval}{name}")), "i,f\n0,10\n1,19\n");
    }
    desk.refuses(&format!("{eval}complex.npy"), 1, "complex.npy: error: the array has the type");
    desk.refuses(&format!("{eval}short.npy"), 1, "24 values, but the file ends after 23");
    desk.refuses(&format!("{eval}huge.npy"), 1, "more than 268435456 values");
    desk.refuses(&format!("{eval}f.oribi"), 1, "f.oribi: error:");
    desk.refuses(&format!("{eval}none.npy"), 1, "cannot read none.npy");
}

#[test]
fn a_fault_names_its_line_and_its_point() {
    let desk = Desk::new();
    desk.write("f.oribi", "const t[] = {5, 6};\nf(x) { return t[int(x)]; }");
    let outcome = desk.run("oribi eval f.oribi --grid x=2:0:3");
    assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(1), "x,f\n2,NaN\n1,6\n0,5\n"));
    assert!(outcome.stderr.starts_with("f.oribi:2:15: error: an index of `t` is out of range\n"));

    desk.write("old.csv", "old");
    desk.refuses("oribi eval f.oribi --grid x=0:2:300001 -o old.csv", 1, "at point 300001, x=2.0");
    assert_eq!(desk.read("old.csv"), "old");
}

#[test]
fn the_iteration_limit_and_the_precision_are_options() {
    let desk = Desk::new();
    desk.write("f.oribi", "f(x) {\n while (x > 1) x--;\n return x / 3; }");
    assert_eq!(
        desk.output("oribi eval f.oribi --at x=50 --precision f32"),
        "f\n0.3333333432674408\n"
    );
    desk.refuses(
        "oribi eval f.oribi --at x=50 --iteration-limit 10",
        1,
        "f.oribi:2:2: error: the loop",
    );
    desk.refuses("oribi eval f.oribi --at x=inf", 1, "iteration limit");
    desk.refuses("oribi eval f.oribi --at x=1 --iteration-limit 0", 2, "positive whole number");
}

#[test]
fn params_and_inputs_are_fixed() {
    let desk = Desk::new();
    desk.write("f.oribi", "param a = 2, w[]; f(t, x) { return x / a + w[0] * t; }");
    let eval = "oribi eval f.oribi --set w=0";
    assert_eq!(desk.output(&format!("{eval} --specialise --at t=inf,x=6")), "f\nNaN\n");
    assert_eq!(desk.output(&format!("{eval} --specialise --math fast --at t=inf,x=6")), "f\n3\n");
    assert_eq!(desk.output(&format!("{eval} --set w=5 --specialise=w,t=-2 --at x=6")), "f\n-7\n");
    desk.refuses(&format!("{eval} --specialise=W --at t=0,x=0"), 1, "did you mean `w`?");
    desk.refuses(&format!("{eval} --specialise=t=one --at x=0"), 2, "--specialise");
    let divides = |flag| {
        desk.output(&format!("oribi show f.oribi --stage ir --isa neon {flag}")).contains("fdiv")
    };
    assert!(divides("") && !divides("--specialise"));
}

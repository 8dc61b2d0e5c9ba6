//! Inputs, outputs, errors and warnings, as a host meets them.

use super::{at, compile, parse, says, targets};
use oribi::{ErrorKind, Input, Kernel, Options, Output};
use std::cell::Cell;

const SUMS: &str = "!Any
components: !GroupFilter
  groups: [0, 1]
  components: !AffineMap
    matrix: {sum: [1, 10, 100], First: [1, 0, 0]}
    translation: {sum: 0, First: 0}";

#[test]
fn defaults_are_the_coordinates_the_group_and_all_names_in_byte_order() {
    let kernel = compile(SUMS, "").unwrap();
    assert_eq!(kernel.inputs(), ["x", "y", "z", "group"]);
    assert_eq!(kernel.outputs(), ["First", "sum"]);
    assert_eq!(kernel.required_inputs(), 3);
}

#[test]
fn options_give_names_and_order_but_positions_follow_the_byte_order() {
    let kernel = compile(SUMS, "inputs=z:group:t:x,outputs=sum:First").unwrap();
    assert_eq!(kernel.inputs(), ["z", "group", "t", "x"]);
    assert_eq!(at(&kernel, &[3.0, 1.0, 1.0, 2.0]).unwrap(), [321.0, 1.0]);
    assert_eq!(at(&compile(SUMS, "inputs=x:y:z").unwrap(), &[1.0; 3]).unwrap(), [1.0, 111.0]);

    says(compile(SUMS, "inputs=x:y").unwrap_err(), "needs one for each of `x`, `y`");
    says(compile(SUMS, "inputs=x:y:x").unwrap_err(), "`x` is named twice");
    says(compile(SUMS, "inputs=x::y").unwrap_err(), "an empty name");
    says(compile(SUMS, "outputs=first").unwrap_err(), "did you mean `First`");
    says(compile(SUMS, "outputs=sum:sum").unwrap_err(), "asked for twice");
    says(compile(SUMS, "true_axes=2").unwrap_err(), "`true` or `false`");
    let options = Options::new().inputs(["y"]);
    says(Kernel::compile("f(x) { return x; }", None, &options).unwrap_err(), "for easi's models");

    let text = "inputs=t:x,true_axes=true";
    assert_eq!(text.parse::<Options>().unwrap().to_string(), text);
}

#[test]
fn an_uncovered_point_is_named_and_spoils_no_other() {
    for isa in targets() {
        let kernel = compile(SUMS, &format!("outputs=sum,isa={isa}")).unwrap();
        let (x, mut group, mut sum) = ([0.5; 50], [1.0; 50], [0.0; 50]);
        (group[21], group[40]) = (7.0, 8.0);
        let error =
            kernel.eval(&[&x, &[2.0; 50], &[-3.0; 50], &group], &mut [&mut sum]).unwrap_err();
        assert_eq!((error.kind(), error.point()), (ErrorKind::Fault, Some(21)));
        says(&error, "test.yaml:1:1: error: no component of this `!Any` accepts the point");
        says(&error, "x=0.5, y=2.0, z=-3.0, group=7");
        assert!((0..50).all(|i| if group[i] == 1.0 { sum[i] == -279.5 } else { sum[i].is_nan() }));
    }
}

#[test]
fn an_error_does_not_name_an_input_that_was_overwritten() {
    let kernel = compile(SUMS, "outputs=sum").unwrap();
    let mut points = [[1.0, 2.0, 3.0, 0.0], [4.0, 5.0, 6.0, 9.0]];
    let cells = Cell::from_mut(points.as_flattened_mut()).as_slice_of_cells();
    let inputs = [0, 1, 2, 3].map(|column| Input::from(&cells[column..]).step_by(4));
    let error = kernel.eval_strided(&inputs, &mut [Output::from(&cells[1..]).step_by(4)]);
    says(error.unwrap_err(), "x=4.0, z=6.0, group=9");
}

#[test]
fn a_model_has_a_scalar_entry_and_computes_in_floats() {
    let kernel = compile(SUMS, "inputs=x:y:z,outputs=sum").unwrap();
    type Sum = extern "C" fn(f64, f64, f64) -> f64;
    // SAFETY: the kernel has three inputs, and outlives the call.
    #[allow(unsafe_code)]
    let sum =
        unsafe { std::mem::transmute::<unsafe extern "C" fn(), Sum>(kernel.scalar().unwrap()) };
    assert_eq!(sum(1.0, 2.0, 3.0), 321.0);

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/easi/material.yaml");
    for point in [[0.0, 0.0, -200.0, 1.0], [3e4, 0.0, -9e3, 1.0]] {
        let [doubles, floats] = ["", "precision=f32"].map(|options| {
            at(&Kernel::load(path, None, &options.parse().unwrap()).unwrap(), &point).unwrap()
        });
        assert!(doubles.iter().zip(&floats).all(|(a, b)| (a / b - 1.0).abs() < 1e-5), "{floats:?}");
    }
}

#[test]
fn what_a_script_prints_is_one_warning() {
    let text = "!LuaMap
returns: a
function: |
  function f(x)
    if x.z > 0 then io.write('above the ground') end
    return {a = x.z}
  end";
    let kernel = compile(text, "inputs=z").unwrap();
    kernel.eval(&[&[-1.0; 40]], &mut [&mut [0.0; 40]]).unwrap();
    assert!(kernel.raised_warnings(0).is_empty());
    kernel.eval(&[&[1.0; 40]], &mut [&mut [0.0; 40]]).unwrap();
    let [warning] = &kernel.raised_warnings(0)[..] else { panic!("not one warning") };
    assert_eq!(warning.line(), 5);
    says(warning.message(), "above the ground");
    assert!(kernel.raised_warnings(1).is_empty());
}

#[test]
fn supplied_names_look_past_the_keys_of_a_switch() {
    let source = parse("!Switch {a: !ConstantMap {map: {a: 1, hidden: 2}}}").unwrap();
    assert_eq!(source.model().unwrap().supplied(), ["a", "hidden"]);
    assert_eq!(source.function(None).unwrap().outputs(), ["a"]);
}

//! What the fuzz targets share: holding machine code to the interpreter.

use oribi::{DeclarationKind, Error, ErrorKind, Function, Isa, Kernel, Options, Precision, Source};

/// Leaves a tail after the whole turns of a loop.
const POINTS: usize = 37;

const NUMBERS: [f64; 13] =
    [0.0, 1.0, -0.0, 2.0, 0.3, -1.0, 3.0, -7.5, 1500.0, f64::NAN, 1e-310, f64::INFINITY, -1e22];

/// Panics unless every target that runs here gives the interpreter's bits and faults for the last
/// function, which can call all others, and gives them again once specialised.
pub fn hold_to_interpreter(source: &Source) {
    let Some(function) = source.functions().last() else { return };
    let precision = [Precision::F64, Precision::F64, Precision::F32][source.text().len() % 3];
    let options = |isa| Options::new().isa(isa).precision(precision).iteration_limit(12);
    let Ok(interpreted) = bound(function, &options(Isa::Interp)) else { return };
    let Some(expected) = outcome(&interpreted) else { return };
    for isa in [Isa::Avx2, Isa::Avx512, Isa::Neon, Isa::Vsx] {
        let Ok(kernel) = bound(function, &options(isa)) else { continue };
        assert_eq!(outcome(&kernel).as_ref(), Some(&expected), "{isa}");
        if kernel.declarations().len() > 0 {
            let fixed = kernel.specialise().unwrap();
            assert_eq!(outcome(&fixed).as_ref(), Some(&expected), "{isa}, specialised");
        }
    }
}

/// A kernel with a value for each of its params and host functions.
fn bound(function: Function, options: &Options) -> Result<Kernel, Error> {
    let unbound = function.compile(options)?;
    unbound.declarations().try_fold(unbound.clone(), |kernel, declared| {
        let (name, rank) = (declared.name(), declared.rank());
        match declared.kind() {
            DeclarationKind::Array => {
                let values = Vec::from_iter((0..3_u32.pow(rank as u32)).map(f64::from));
                kernel.with_array(name, values, &vec![3; rank])
            }
            DeclarationKind::Function => kernel
                .with_function(name, |[a]| 0.5 - a)
                .or_else(|_| kernel.with_function(name, |[a, b]| 0.1 * a - b)),
            _ => kernel.with_param(name, 1.0),
        }
    })
}

/// The outputs and the first point with a fault, as text, in which all NaNs are alike and zeros are not.
/// There is none if a loop passed its limit, since the outputs are then incomplete.
fn outcome(kernel: &Kernel) -> Option<String> {
    let column = |input: usize| {
        let place = |point: usize| point * (input + 1) + point / NUMBERS.len() * input;
        Vec::from_iter((0..POINTS).map(|point| NUMBERS[place(point) % NUMBERS.len()]))
    };
    let inputs = Vec::from_iter((0..kernel.inputs().len()).map(column));
    let mut outputs = vec![[0.0; POINTS]; kernel.outputs().len()];
    let result = kernel.eval(
        &Vec::from_iter(inputs.iter().map(|column| &column[..])),
        &mut Vec::from_iter(outputs.iter_mut().map(|column| &mut column[..])),
    );
    match result {
        Err(error) if error.kind() == ErrorKind::Kernel => None,
        _ => Some(format!("{outputs:?} {:?}", result.map_err(|error| error.point()))),
    }
}

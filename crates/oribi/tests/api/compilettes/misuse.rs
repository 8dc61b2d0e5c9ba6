//! Wrong compilettes and wrong calls are errors.

use oribi::builder::{Builder, Elem, Place, Routine, Vector};
use oribi::matmul::{Product, Side};
use oribi::{ErrorKind, Isa, Options};

/// The compilette gets an input of 8 doubles and an output of 8 integers.
#[track_caller]
fn refused<T>(cause: &str, compilette: impl FnOnce(&mut Builder, Place, Place) -> T) {
    let error = Routine::build(&Options::new(), |b| {
        let (x, y) = (b.input(Elem::F64, 8), b.output(Elem::I32, 8));
        compilette(b, x, y);
    })
    .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Kernel);
    assert!(error.to_string().contains(cause), "{error}");
}

#[test]
fn types_and_lengths_must_fit() {
    refused("step 5 of the compilette, `add`: it mixes f64 and i32", |b, x, y| {
        let (x, y) = (b.load(x, 8), b.load(y, 8));
        let sum = b.add(x, y);
        b.sqrt(sum)
    });
    for factor in [-1.0f32, 1.0, 3.0] {
        refused("it mixes", |b, x, _| {
            let (x, factor) = (b.load(x, 8), b.constant(factor));
            b.fma(factor, x, x)
        });
        refused("elements", |b, x, _| {
            let (x, factor) = (b.load(x, 8), b.constants(&[f64::from(factor); 3]));
            b.fma(factor, x, x)
        });
    }
    refused("it takes floats, not i32", |b, _, y| {
        let y = b.load(y, 2);
        b.div(y, y)
    });
    refused("array 1 holds i32, not f64", |b, x, y| {
        let x = b.load(x, 8);
        b.store(y, x)
    });
    refused("indices are integers", |b, x, _| {
        let indices = b.load(x, 8);
        b.gather(x, indices)
    });
    refused("B is 2 by 3, but has 4 elements", |b, x, _| {
        let x = b.load(x, 4);
        b.mma([2, 3, 2], x, x, x)
    });
    refused("there is no element 4 among 4", |b, x, _| {
        let x = b.load(x, 4);
        b.slice(x, 2, 3)
    });
    refused("0.5 is not an i32", |b, _, _| b.number(Elem::I32, 0.5));
    refused("2147483648 is not an i32", |b, _, _| b.number(Elem::I32, 2147483648.0));
    refused("1 to 4096 elements, not 0", |b, _, _| b.constants::<f64>(&[]));
    refused("1 to 4096 elements, not 4097", |b, x, _| b.load(x, 4097));
}

#[test]
fn no_access_may_leave_its_array() {
    refused("it reaches element 8 of array 0, which has 8", |b, x, _| b.load(x + 1, 8));
    refused("it reaches element -1 ", |b, x, _| b.load(x - 1, 2));
    refused("it reaches element 18446744073709551616 ", |b, x, _| b.load(x + usize::MAX + 1, 1));
    refused("it reaches element 9 ", |b, x, _| b.load_strided(x, 4, 3));
    refused("it reaches element -2 ", |b, x, _| b.load_strided(x + 4, 4, -2));
    refused("a stride is below", |b, x, _| b.load_strided(x, 3, isize::MIN));
    refused("array 0 is an input", |b, x, _| {
        let zero = b.constant(0.0);
        b.store(x, zero)
    });
    for (count, stride, cause) in
        [(5, 2, "element 8 "), (2, -1, "element -1 "), (3, isize::MAX, "every array")]
    {
        refused(cause, |b, x, _| {
            b.repeat(count, &mut [], |b, i, _| {
                let place = b.advance(x, i, stride);
                b.load(place, 1);
            })
        });
    }
    refused("it reaches element 8 ", |b, x, y| {
        let number = b.load(y, 1);
        let index = b.index(number, 8);
        let place = b.advance(x, index, 1);
        b.load(place, 1)
    });
}

#[test]
fn handles_stay_with_their_builder_and_their_loop() {
    let (mut vector, mut place) = Default::default();
    Routine::build(&Options::new(), |b| {
        (vector, place) = (b.constant(1.0), b.input(Elem::F64, 99))
    })
    .unwrap();
    refused("a vector does not come from this builder", |b, x, _| (b.load(x, 1), b.neg(vector)));
    refused("a place does not come from this builder", |b, _, _| b.load(place, 1));
    refused("does not come from this builder", |b, _, _| b.neg(Vector::default()));
    refused("a vector was made in a loop that has ended", |b, x, _| {
        b.repeat(2, &mut [], |b, _, _| vector = b.load(x, 1));
        b.neg(vector)
    });
    refused("a place was made in a loop that has ended", |b, x, _| {
        b.repeat(0, &mut [], |b, i, _| place = b.advance(x, i, 1));
        b.load(place, 1)
    });
    refused("carried vector 0 began as 1 of f64, and ends as 8 of f64", |b, x, _| {
        let mut sum = [b.constant(0.0)];
        b.repeat(2, &mut sum, |b, _, sum| sum[0] = b.load(x, 8))
    });
    refused("operations; use a loop", |b, _, _| {
        let long = b.input(Elem::F64, 4096);
        (0..2000).map(|_| b.load(long, 4096)).last()
    });
}

#[test]
fn a_call_checks_its_slices() {
    let copy = Routine::build(&Options::new(), |b| {
        let (x, y) = (b.input(Elem::I64, 2), b.output(Elem::I64, 2));
        let x = b.load(x, 2);
        b.store(y, x);
    });
    let (copy, x, mut y) = (copy.unwrap(), &[1i64, 2, 3][..], [0i64; 2]);
    for (outcome, cause) in [
        (copy.run(&mut [x.into()]), "the routine takes 2 arrays, not 1"),
        (copy.run(&mut [x.into(), x.into()]), "array 1 is an output, so it must be mutable"),
        (
            copy.run(&mut [x.into(), (&mut y[..1]).into()]),
            "must have 2 elements of i64, but has 1 of i64",
        ),
        (copy.run(&mut [[0.0; 2][..].into(), (&mut y[..]).into()]), "but has 2 of f64"),
    ] {
        let error = outcome.unwrap_err();
        assert!(
            error.kind() == ErrorKind::Arguments && error.to_string().contains(cause),
            "{error}"
        );
    }
    copy.run(&mut [x.into(), (&mut y[..]).into()]).unwrap();
    assert_eq!(y, [1, 2]);
}

#[test]
fn foreign_code_is_given_but_not_run() {
    let foreign = Isa::TARGETS.iter().find(|isa| !isa.runs_here()).unwrap();
    let options = Options::new().isa(*foreign);
    assert!(Routine::build(&options, |_| {}).unwrap_err().to_string().contains("cannot run"));
    assert_eq!(Routine::machine_code(&options, |_| {}).unwrap().isa, *foreign);
    assert!(Routine::machine_code(&options.isa(Isa::Interp), |_| {}).is_err());
}

#[test]
fn products_check_their_sizes() {
    let (options, product) = (Options::new(), Product::<f64>::new(2, 3, 2));
    let (a, mut c) = ([1.0, 0.0, 0.0, 2.0], [0.0; 6]);
    let dense = product.dense(&options).unwrap();
    let mut fixed = product.fixed(Side::A, &a, &options).unwrap();
    let mut pattern = product.pattern(Side::A, &a, &options).unwrap();
    let template = product.template(Side::B, &options).unwrap();
    for (error, cause) in [
        (dense.run(&a[..3], &[0.0; 6], &mut c).err(), "A needs 4 elements, but has 3"),
        (dense.run(&a, &[0.0; 6], &mut c[..5]).err(), "C needs 6"),
        (fixed.run(&a, &mut c).err(), "B needs 6"),
        (fixed.set_values(&a).err(), "made for its values"),
        (pattern.set_values(&[1.0, 0.0, 5.0, 2.0]).err(), "a zero in row 1, column 0 of A"),
        (template.specialise(&a).err(), "B needs 6"),
        (product.fixed(Side::B, &a, &options).err(), "B needs 6"),
        (
            product.leading(2, 2, 3).dense(&options).err(),
            "B has 3 columns, but its leading dimension is 2",
        ),
        (Product::<i32>::new(usize::MAX, 1, 1).dense(&options).err(), "the limit is 16777216"),
    ] {
        let error = error.expect(cause);
        assert!(
            error.kind() == ErrorKind::Arguments && error.to_string().contains(cause),
            "{error}"
        );
    }
    pattern.run(&[1.0; 6], &mut c).unwrap();
    assert_eq!(c, [1.0, 1.0, 1.0, 2.0, 2.0, 2.0]);
}

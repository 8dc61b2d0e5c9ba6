//! The steps of a compilette.

use super::{oribi_builder, oribi_elem, with_type};
use crate::boundary::{Failure, guard, null, slice};
use oribi::builder::{Builder, Index, Place, Vector};
use std::ffi::c_void;

/// Some elements of one type. A vector of one element goes with a vector of any length.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct oribi_vector {
    pub handle: u64,
}

/// A whole number with known bounds, such as the counter of a loop.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct oribi_index {
    pub handle: u64,
}

/// An element of one of the routine's arrays. Add to `offset` to move it by so many elements.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct oribi_place {
    pub handle: u64,
    pub offset: isize,
}

/// A vector of complex numbers.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct oribi_complex {
    pub re: oribi_vector,
    pub im: oribi_vector,
}

impl From<Vector> for oribi_vector {
    fn from(vector: Vector) -> oribi_vector {
        oribi_vector { handle: vector.to_bits() }
    }
}

impl From<oribi_vector> for Vector {
    fn from(vector: oribi_vector) -> Vector {
        Vector::from_bits(vector.handle)
    }
}

impl From<Index> for oribi_index {
    fn from(index: Index) -> oribi_index {
        oribi_index { handle: index.to_bits() }
    }
}

impl From<oribi_index> for Index {
    fn from(index: oribi_index) -> Index {
        Index::from_bits(index.handle)
    }
}

impl From<Place> for oribi_place {
    fn from(place: Place) -> oribi_place {
        let (handle, offset) = place.to_bits();
        oribi_place { handle, offset }
    }
}

impl From<oribi_place> for Place {
    fn from(place: oribi_place) -> Place {
        Place::from_bits(place.handle, place.offset)
    }
}

/// Runs a step whose arguments may be wrong in ways that only C allows. The builder hears of those too.
fn checked<T, C: From<T> + Default>(
    builder: Option<&mut oribi_builder>,
    name: &str,
    work: impl FnOnce(&mut Builder) -> Result<T, Failure>,
) -> C {
    guard(C::default(), || {
        let builder = &mut builder.ok_or_else(|| null("the builder"))?.0;
        work(builder).map(C::from).inspect_err(|Failure(cause)| builder.refuse(name, cause))
    })
}

fn step<T, C: From<T> + Default>(
    builder: Option<&mut oribi_builder>,
    work: impl FnOnce(&mut Builder) -> T,
) -> C {
    checked(builder, "", |b| Ok(work(b)))
}

/// # Safety
///
/// As for [`slice`].
unsafe fn vectors(list: *const oribi_vector, count: usize) -> Result<Vec<Vector>, Failure> {
    // SAFETY: the caller's promise.
    Ok(unsafe { slice(list, count, "the list of vectors") }?.iter().map(|&v| v.into()).collect())
}

/// Lets `work` replace the vectors of a list.
///
/// # Safety
///
/// As for [`slice`], and the list may be written.
unsafe fn replacing<T>(
    list: *mut oribi_vector,
    count: usize,
    work: impl FnOnce(&mut [Vector]) -> T,
) -> Result<T, Failure> {
    // SAFETY: the caller's promise.
    let mut replaced = unsafe { vectors(list, count) }?;
    let result = work(&mut replaced);
    for (number, vector) in replaced.into_iter().enumerate() {
        // SAFETY: the caller's promise.
        unsafe { list.add(number).write(vector.into()) };
    }
    Ok(result)
}

/// How many elements fill one register of the target.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_lanes(
    builder: Option<&mut oribi_builder>,
    elem: oribi_elem,
) -> usize {
    checked(builder, "lanes", |it| Ok(it.lanes(super::elem(elem)?)))
}

/// How many such registers the target has.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_registers(builder: Option<&mut oribi_builder>) -> usize {
    step(builder, |it| it.registers())
}

/// How many of them a vector takes.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_parts(
    builder: Option<&mut oribi_builder>,
    elem: oribi_elem,
    len: usize,
) -> usize {
    checked(builder, "parts", |it| Ok(it.parts(super::elem(elem)?, len)))
}

/// Leaves the steps in their written order, which saves time and changes no result.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_keep_order(builder: Option<&mut oribi_builder>) {
    step(builder, |it| it.keep_order())
}

/// Declares the routine's next array, which it only reads. Gives its first element.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_input(
    builder: Option<&mut oribi_builder>,
    elem: oribi_elem,
    len: usize,
) -> oribi_place {
    checked(builder, "input", |it| Ok(it.input(super::elem(elem)?, len)))
}

/// Declares the routine's next array, which it may read and write.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_output(
    builder: Option<&mut oribi_builder>,
    elem: oribi_elem,
    len: usize,
) -> oribi_place {
    checked(builder, "output", |it| Ok(it.output(super::elem(elem)?, len)))
}

/// The place `index * stride` elements after `place`.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_advance(
    builder: Option<&mut oribi_builder>,
    place: oribi_place,
    index: oribi_index,
    stride: isize,
) -> oribi_place {
    step(builder, |it| it.advance(place.into(), index.into(), stride))
}

/// One element, which becomes part of the code. An integer type must hold the number exactly.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_number(
    builder: Option<&mut oribi_builder>,
    elem: oribi_elem,
    number: f64,
) -> oribi_vector {
    checked(builder, "number", |it| Ok(it.number(super::elem(elem)?, number)))
}

/// A vector of these `len` elements, which become part of the code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oribi_build_constants(
    builder: Option<&mut oribi_builder>,
    elem: oribi_elem,
    values: *const c_void,
    len: usize,
) -> oribi_vector {
    checked(builder, "constants", |it| {
        // SAFETY: there are `len` elements of that type.
        with_type!(elem, T => Ok(it.constants(unsafe { slice(values.cast::<T>(), len, "`values`") }?)))
    })
}

/// The `len` elements from `place` on.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_load(
    builder: Option<&mut oribi_builder>,
    place: oribi_place,
    len: usize,
) -> oribi_vector {
    step(builder, |it| it.load(place.into(), len))
}

/// Writes a vector from `place` on.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_store(
    builder: Option<&mut oribi_builder>,
    place: oribi_place,
    vector: oribi_vector,
) {
    step(builder, |it| it.store(place.into(), vector.into()))
}

/// `len` elements from `place` on, `stride` apart.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_load_strided(
    builder: Option<&mut oribi_builder>,
    place: oribi_place,
    len: usize,
    stride: isize,
) -> oribi_vector {
    step(builder, |it| it.load_strided(place.into(), len, stride))
}

/// Writes the elements of a vector in their order from `place` on, `stride` apart.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_store_strided(
    builder: Option<&mut oribi_builder>,
    place: oribi_place,
    vector: oribi_vector,
    stride: isize,
) {
    step(builder, |it| it.store_strided(place.into(), vector.into(), stride))
}

/// The elements that lie `indices` after `place`. The routine fails at an index out of range.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_gather(
    builder: Option<&mut oribi_builder>,
    place: oribi_place,
    indices: oribi_vector,
) -> oribi_vector {
    step(builder, |it| it.gather(place.into(), indices.into()))
}

/// Writes the elements of a vector in their order, `indices` after `place`, with the same check.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_scatter(
    builder: Option<&mut oribi_builder>,
    place: oribi_place,
    indices: oribi_vector,
    vector: oribi_vector,
) {
    step(builder, |it| it.scatter(place.into(), indices.into(), vector.into()))
}

/// `a + b`
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_add(
    builder: Option<&mut oribi_builder>,
    a: oribi_vector,
    b: oribi_vector,
) -> oribi_vector {
    step(builder, |it| it.add(a.into(), b.into()))
}

/// `a - b`
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_sub(
    builder: Option<&mut oribi_builder>,
    a: oribi_vector,
    b: oribi_vector,
) -> oribi_vector {
    step(builder, |it| it.sub(a.into(), b.into()))
}

/// `a * b`
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_mul(
    builder: Option<&mut oribi_builder>,
    a: oribi_vector,
    b: oribi_vector,
) -> oribi_vector {
    step(builder, |it| it.mul(a.into(), b.into()))
}

/// `a / b`, for floats.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_div(
    builder: Option<&mut oribi_builder>,
    a: oribi_vector,
    b: oribi_vector,
) -> oribi_vector {
    step(builder, |it| it.div(a.into(), b.into()))
}

/// The lesser of each pair.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_min(
    builder: Option<&mut oribi_builder>,
    a: oribi_vector,
    b: oribi_vector,
) -> oribi_vector {
    step(builder, |it| it.min(a.into(), b.into()))
}

/// The greater of each pair.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_max(
    builder: Option<&mut oribi_builder>,
    a: oribi_vector,
    b: oribi_vector,
) -> oribi_vector {
    step(builder, |it| it.max(a.into(), b.into()))
}

/// The sum of the absolute differences.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_sad(
    builder: Option<&mut oribi_builder>,
    a: oribi_vector,
    b: oribi_vector,
) -> oribi_vector {
    step(builder, |it| it.sad(a.into(), b.into()))
}

/// `a * b + c`, rounded once.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_fma(
    builder: Option<&mut oribi_builder>,
    a: oribi_vector,
    b: oribi_vector,
    c: oribi_vector,
) -> oribi_vector {
    step(builder, |it| it.fma(a.into(), b.into(), c.into()))
}

/// `-a`
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_neg(
    builder: Option<&mut oribi_builder>,
    a: oribi_vector,
) -> oribi_vector {
    step(builder, |it| it.neg(a.into()))
}

/// The magnitude.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_abs(
    builder: Option<&mut oribi_builder>,
    a: oribi_vector,
) -> oribi_vector {
    step(builder, |it| it.abs(a.into()))
}

/// The square root, for floats.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_sqrt(
    builder: Option<&mut oribi_builder>,
    a: oribi_vector,
) -> oribi_vector {
    step(builder, |it| it.sqrt(a.into()))
}

/// The sum of the elements.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_sum(
    builder: Option<&mut oribi_builder>,
    a: oribi_vector,
) -> oribi_vector {
    step(builder, |it| it.sum(a.into()))
}

/// The product of the elements.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_product(
    builder: Option<&mut oribi_builder>,
    a: oribi_vector,
) -> oribi_vector {
    step(builder, |it| it.product(a.into()))
}

/// The least element.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_least(
    builder: Option<&mut oribi_builder>,
    a: oribi_vector,
) -> oribi_vector {
    step(builder, |it| it.least(a.into()))
}

/// The greatest element.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_greatest(
    builder: Option<&mut oribi_builder>,
    a: oribi_vector,
) -> oribi_vector {
    step(builder, |it| it.greatest(a.into()))
}

/// `A B + C` for matrices that lie in vectors row by row. A is `m` by `k`, and B is `k` by `n`.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_mma(
    builder: Option<&mut oribi_builder>,
    m: usize,
    n: usize,
    k: usize,
    a: oribi_vector,
    b: oribi_vector,
    c: oribi_vector,
) -> oribi_vector {
    step(builder, |it| it.mma([m, n, k], a.into(), b.into(), c.into()))
}

/// Replaces `a` by `a + w b`, and `b` by `a - w b`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oribi_build_butterfly(
    builder: Option<&mut oribi_builder>,
    a: *mut oribi_complex,
    b: *mut oribi_complex,
    w: oribi_complex,
) {
    checked(builder, "butterfly", |it| {
        if a.is_null() || b.is_null() {
            return Err(null("an operand"));
        }
        // SAFETY: both lead to a complex vector.
        unsafe {
            let [x, y, w] = [*a, *b, w].map(|z| [z.re.into(), z.im.into()]);
            [*a, *b] = it
                .butterfly(x, y, w)
                .map(|[re, im]| oribi_complex { re: re.into(), im: im.into() });
        }
        Ok(())
    })
}

/// A vector of one element, `len` times over.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_splat(
    builder: Option<&mut oribi_builder>,
    vector: oribi_vector,
    len: usize,
) -> oribi_vector {
    step(builder, |it| it.splat(vector.into(), len))
}

/// The `len` elements from number `start` on.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_slice(
    builder: Option<&mut oribi_builder>,
    vector: oribi_vector,
    start: usize,
    len: usize,
) -> oribi_vector {
    step(builder, |it| it.slice(vector.into(), start, len))
}

/// The elements of `count` vectors in turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oribi_build_concat(
    builder: Option<&mut oribi_builder>,
    count: usize,
    list: *const oribi_vector,
) -> oribi_vector {
    // SAFETY: the list is as long as it is said to be.
    checked(builder, "concat", |it| Ok(it.concat(&unsafe { vectors(list, count) }?)))
}

/// The `len` elements with these numbers, counted through `count` vectors in turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oribi_build_shuffle(
    builder: Option<&mut oribi_builder>,
    count: usize,
    list: *const oribi_vector,
    len: usize,
    numbers: *const usize,
) -> oribi_vector {
    // SAFETY: the lists are as long as they are said to be.
    checked(builder, "shuffle", |it| unsafe {
        Ok(it.shuffle(&vectors(list, count)?, slice(numbers, len, "the list of numbers")?))
    })
}

/// An index that is known now.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_fixed_index(
    builder: Option<&mut oribi_builder>,
    index: usize,
) -> oribi_index {
    step(builder, |it| it.fixed_index(index))
}

/// The one element of a vector of integers. The routine fails unless that is from 0 to `most`.
#[unsafe(no_mangle)]
pub extern "C" fn oribi_build_index(
    builder: Option<&mut oribi_builder>,
    vector: oribi_vector,
    most: usize,
) -> oribi_index {
    step(builder, |it| it.index(vector.into(), most))
}

/// Opens a loop, and gives its counter, which runs from `from` up to but not including `to`. The `count`
/// vectors that it carries are replaced by their values as a round starts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oribi_build_loop(
    builder: Option<&mut oribi_builder>,
    from: oribi_index,
    to: oribi_index,
    count: usize,
    carried: *mut oribi_vector,
) -> oribi_index {
    // SAFETY: the list is as long as it is said to be.
    checked(builder, "loop", |it| unsafe {
        replacing(carried, count, |carried| it.begin_loop(from.into(), to.into(), carried))
    })
}

/// Ends the innermost loop. Takes the values of its vectors for the next round, and replaces them by
/// their values after the last. Nothing else that was made in the loop outlasts it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oribi_build_end_loop(
    builder: Option<&mut oribi_builder>,
    count: usize,
    carried: *mut oribi_vector,
) {
    // SAFETY: the list is as long as it is said to be.
    checked(builder, "end_loop", |it| unsafe {
        replacing(carried, count, |next| it.end_loop(next))
    })
}

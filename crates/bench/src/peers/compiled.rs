//! The C versions of functions, with the loops that call them.

use super::{Recipe, Shared, Workshop};
use crate::case::Case;
use crate::points::Columns;
use anyhow::{Context, Result};

/// A C function of one `double` for each parameter.
pub type Scalar = unsafe extern "C" fn();
type Inlined = unsafe extern "C" fn(usize, *const *const f64, *const *mut f64);
type Through = unsafe extern "C" fn(Scalar, usize, *const *const f64, *const *mut f64);

pub struct Compiled {
    library: Shared,
    /// The symbols of a case end in its place here.
    names: Vec<String>,
}

impl Compiled {
    /// All cases share one file, since starting a compiler takes longer than compiling one of them.
    pub fn new(workshop: &Workshop, recipe: &Recipe, cases: &[&Case]) -> Result<Compiled> {
        let units = cases.iter().enumerate().map(|(number, case)| unit(number, case));
        let text =
            "#include <math.h>\n#include <stddef.h>\n".to_owned() + &units.collect::<String>();
        let names = cases.iter().map(|case| case.name.clone()).collect();
        Ok(Compiled { library: workshop.build(recipe, &text)?, names })
    }

    /// # Safety
    /// As for [`Shared::get`].
    unsafe fn get<T: Copy>(&self, kind: &str, case: &Case) -> Result<T> {
        let number = self.names.iter().position(|name| *name == case.name);
        let number = number.with_context(|| format!("`{}` was not built", case.name))?;
        // SAFETY: the caller's promise.
        unsafe { self.library.get(&format!("{kind}_{number}")) }
    }

    /// The loop over points, with the function inlined.
    pub fn inlined<'a>(
        &'a self,
        case: &'a Case,
    ) -> Result<impl Fn(&Columns, &mut Columns) -> Result<()> + 'a> {
        // SAFETY: `unit` gives it this type, and the closure borrows the library.
        let inlined: Inlined = unsafe { self.get("inlined", case) }?;
        Ok(move |points: &Columns, results: &mut Columns| {
            let (inputs, outputs) = arrays(case, points, results);
            // SAFETY: `arrays` has checked them.
            unsafe { inlined(points.len(), inputs.as_ptr(), outputs.as_ptr()) };
            Ok(())
        })
    }

    /// The function itself, which is valid while the library lives.
    pub fn scalar(&self, case: &Case) -> Result<Scalar> {
        // SAFETY: calling it is unsafe in turn.
        unsafe { self.get("point", case) }
    }

    /// A loop over points that calls `function` through its pointer.
    ///
    /// # Safety
    /// `function` has the case's parameters and one result, and outlives the closure.
    pub unsafe fn through<'a>(
        &'a self,
        case: &'a Case,
        function: Scalar,
    ) -> Result<impl Fn(&Columns, &mut Columns) -> Result<()> + 'a> {
        // SAFETY: `unit` gives it this type, and the closure borrows the library.
        let through: Through = unsafe { self.get("through", case) }?;
        Ok(move |points: &Columns, results: &mut Columns| {
            let (inputs, outputs) = arrays(case, points, results);
            // SAFETY: `arrays` has checked them, and the caller vouches for the function.
            unsafe { through(function, points.len(), inputs.as_ptr(), outputs.as_ptr()) };
            Ok(())
        })
    }
}

fn arrays(
    case: &Case,
    points: &Columns,
    results: &mut Columns,
) -> (Vec<*const f64>, Vec<*mut f64>) {
    let (inputs, outputs) = (points.pointers(), results.pointers_mut());
    assert_eq!(
        (inputs.len(), outputs.len(), points.len()),
        (case.ranges.len(), case.outputs, results.len())
    );
    (inputs, outputs)
}

/// Compilers heed `restrict` best on parameters, hence the function `loop`.
fn unit(number: usize, case: &Case) -> String {
    let Case { c, c_name, .. } = case;
    let each = |count: usize, pattern: &str| -> Vec<String> {
        (0..count).map(|i| pattern.replace('#', &i.to_string())).collect()
    };
    let inputs = |pattern| each(case.ranges.len(), pattern);
    let both = |input, output| [inputs(input), each(case.outputs, output)].concat().join(", ");
    let (params, arrays) =
        (both("const double *restrict x#", "double *restrict y#"), both("in[#]", "out[#]"));
    let args = inputs("x#[i]").join(", ");
    let step = match case.outputs {
        1 => format!("y0[i] = point_{number}({args})"),
        _ => format!("point_{number}({})", both("x#[i]", "&y#[i]")),
    };
    let lists = "size_t n, const double *const *in, double *const *out";
    let mut text = format!(
        "
#define {c_name} point_{number}
{c}
#undef {c_name}

__attribute__((flatten, noinline)) static void loop_{number}(size_t n, {params})
{{
    for (size_t i = 0; i < n; i++) {step};
}}

void inlined_{number}({lists}) {{ loop_{number}(n, {arrays}); }}
"
    );
    if case.outputs == 1 {
        let types = if args.is_empty() { "void".to_owned() } else { inputs("double").join(", ") };
        let locals = inputs("    const double *x# = in[#];\n").concat();
        text += &format!(
            "
void through_{number}(double (*function)({types}), {lists})
{{
{locals}    double *y0 = out[0];
    for (size_t i = 0; i < n; i++) y0[i] = function({args});
}}
"
        );
    }
    text
}

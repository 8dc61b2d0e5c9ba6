//! Any file is points or an error, to the command's readers of tables and of NumPy's arrays.

#![no_main]
// The command uses more of its modules than this does.
#![allow(dead_code, unused_imports)]

#[path = "../../crates/cli/src/failure.rs"]
mod failure;
#[path = "../../crates/cli/src/points/mod.rs"]
mod points;

/// What the readers ask of the command line.
mod args {
    use crate::points::{Axis, Mark};

    #[derive(Default)]
    pub struct Where {
        pub at: Vec<Axis>,
        pub points: Option<std::path::PathBuf>,
        pub grid: Vec<Axis>,
        pub decimal: Option<Mark>,
    }
}

use oribi::{Kernel, Options};
use points::{Columns, Mark};
use std::sync::LazyLock;

static KERNEL: LazyLock<Kernel> =
    LazyLock::new(|| Kernel::compile("f(x, y) { return x + y; }", None, &Options::new()).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let is_array = bytes.starts_with(b"\x93NUMPY");
    let file =
        tempfile::NamedTempFile::with_suffix(if is_array { ".npy" } else { ".csv" }).unwrap();
    std::fs::write(&file, bytes).unwrap();
    if is_array && let Ok((values, shape)) = points::read_array(file.path()) {
        assert_eq!(values.len(), shape.iter().product());
    }

    let decimal = [None, None, Some(Mark::Point), Some(Mark::Comma)][bytes.len() % 4];
    let place = args::Where { points: Some(file.path().into()), decimal, ..Default::default() };
    let Ok(mut reader) = points::open(&place, &KERNEL) else { return };
    let (mut block, mut total) = (Columns::new(2, 3), 0);
    while let Ok(count @ 1..) = reader.read(&mut block) {
        total += count;
        assert!(total <= bytes.len(), "more points than bytes");
    }
});

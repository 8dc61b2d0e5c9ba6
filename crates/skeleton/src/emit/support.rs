//! All that a skeleton needs besides its sources: the run-time library, settings and a build script.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use super::PROBED;
use crate::ast::{Kind, Program, Type};
use crate::lower::{MATH, lists};
use crate::run::{Machine, Network};
use crate::slice::Slice;
use crate::{Job, Source, Target};

/// How many factors describe the spread of a cost's times.
pub const QUANTILES: usize = 16;
pub const RATES: &str = "oribi_rates.h";
const HEADER: &str = include_str!("../../runtime/oribi_skeleton.h");
/// The size of the network that comes with the `smpi` target.
const SAMPLE_HOSTS: usize = 1024;

/// The library shares the first source's extension, so that one pattern names all the files.
pub fn runtime_name(sources: &[Source]) -> String {
    format!("oribi_skeleton.{}", sources[0].path.extension().unwrap_or_default().to_string_lossy())
}

/// The start of each translation unit: the flags of its command line, as directives.
pub fn preamble(program: &Program, source: &Source) -> String {
    let mut text = String::new();
    for flag in &source.flags {
        if let Some(definition) = flag.strip_prefix("-D") {
            let (head, value) = definition.split_once('=').unwrap_or((definition, "1"));
            let name = head.split('(').next().unwrap_or(head);
            _ = writeln!(text, "#undef {name}\n#define {head} {value}");
        } else if let Some(name) = flag.strip_prefix("-U") {
            _ = writeln!(text, "#undef {name}");
        }
    }
    for header in source.flags.iter().filter_map(|flag| flag.strip_prefix("-include")) {
        let real_path = Path::new(header).canonicalize().unwrap_or_default();
        let copy =
            program.files.iter().find(|file| file.path == real_path || file.path.ends_with(header));
        _ = writeln!(text, "#include \"{}\"", copy.map_or(header, |file| &file.name));
    }
    text + "#include \"oribi_skeleton.h\"\n"
}

pub fn rates_header(factors: &[[f64; QUANTILES]], note: &str) -> String {
    let row = |(site, row): (usize, &[f64; QUANTILES])| {
        format!("    {{{}}}, /* {site} */\n", row.map(|factor| format!("{factor:.4}")).join(", "))
    };
    let listed: String = factors.iter().enumerate().map(row).collect();
    format!(
        "/* {note} */\n\
         #define ORIBI_OPERATIONS_PER_SECOND {:e}\n\
         #define ORIBI_BYTES_PER_SECOND {:e}\n\n\
         /* For each call of oribi_compute: the time that it takes, over the time at those rates.\n   \
         The factors of a row are equally likely. */\n\
         #define ORIBI_QUANTILES {QUANTILES}\n\
         static const double oribi_factors[][ORIBI_QUANTILES] = {{\n{listed}    {{0}}\n}};\n",
        crate::run::OPERATIONS_PER_SECOND,
        crate::run::BYTES_PER_SECOND,
    )
}

pub fn files(
    job: &Job,
    slice: &Slice,
    sites: usize,
    decisions: usize,
    folder: &Path,
) -> Vec<(String, Vec<u8>)> {
    let program = slice.dependences.program;
    let sizes = format!("#define ORIBI_SITES {sites}\n#define ORIBI_DECISIONS {decisions}\n");
    let recordings: String = folder
        .join("recordings")
        .as_os_str()
        .as_encoded_bytes()
        .iter()
        .map(|&byte| match byte {
            b'"' | b'\\' | b'?' | ..b' ' | 0x7f.. => format!("\\{byte:03o}"),
            _ => char::from(byte).to_string(),
        })
        .collect();
    let simulator = if job.target == Target::Sst { "#define ORIBI_SST 1\n" } else { "" };
    let mut files = vec![
        ("oribi_skeleton.h".into(), HEADER.into()),
        (runtime_name(&job.sources), include_str!("../../runtime/oribi_skeleton.c").into()),
        (
            "oribi_settings.h".into(),
            format!("{sizes}#define ORIBI_RECORDINGS \"{recordings}\"\n{simulator}"),
        ),
        (
            RATES.into(),
            rates_header(
                &vec![[1.0; QUANTILES]; sites],
                "Not calibrated yet: see `oribi skeleton calibrate`.",
            ),
        ),
        ("build.sh".into(), build_script(job, program)),
        (format!("{PROBED}/oribi_skeleton.h"), HEADER.into()),
        (format!("{PROBED}/oribi_settings.h"), sizes),
        (format!("{PROBED}/oribi_probes.c"), include_str!("../../runtime/oribi_probes.c").into()),
    ];
    match job.target {
        Target::Mpi if job.sources.iter().all(|source| !source.is_cxx) => {
            files.extend(math_forwarders(slice).map(|text| ("oribi_math.c".into(), text)))
        }
        Target::Mpi => {}
        Target::Smpi => files.push((
            "platform.xml".into(),
            Network::FatTree.platform(SAMPLE_HOSTS, &Machine::default()),
        )),
        Target::Sst => files.extend([
            ("sst/mpi.h".into(), include_str!("../../runtime/sst/mpi.h").into()),
            ("sst/rank.c".into(), include_str!("../../runtime/sst/rank.c").into()),
            ("sst/loader.c".into(), include_str!("../../runtime/sst/loader.c").into()),
            ("sst/main.cc".into(), include_str!("../../runtime/sst/main.cc").into()),
            ("parameters.ini".into(), include_str!("../../runtime/sst/parameters.ini").into()),
        ]),
    }
    files.into_iter().map(|(name, text): (String, String)| (name, text.into_bytes())).collect()
}

fn build_script(job: &Job, program: &Program) -> String {
    let quoted = |words: &[String]| {
        words
            .iter()
            .map(|word| format!(" {}", shlex::try_quote(word).unwrap_or_default()))
            .collect::<String>()
    };
    let compiler = |is_cxx| match (job.target, is_cxx) {
        (Target::Mpi, false) => "mpicc",
        (Target::Mpi, true) => "mpicxx",
        (Target::Smpi, false) => "smpicc",
        (Target::Smpi, true) => "smpicxx",
        (Target::Sst, false) => "cc -fPIC -Isst -I\"$prefix/include\"",
        (Target::Sst, true) => "c++ -fPIC -fno-gnu-unique -Isst -I\"$prefix/include\"",
    };
    let mut script = String::from(
        "#!/bin/sh\n# Builds ./skeleton.\nset -e\ncd \"$(dirname \"$0\")\"\nmkdir -p build\n",
    );
    if job.target == Target::Sst {
        script += "prefix=$(sstmacro-config --prefix)\n";
    }
    let names = program
        .roots
        .iter()
        .map(|&root| program[root].name.clone())
        .chain([runtime_name(&job.sources)]);
    let mut objects = String::new();
    for (number, (name, source)) in
        names.zip(job.sources.iter().chain(&job.sources[..1])).enumerate()
    {
        let arguments =
            quoted(&[source.skeleton_flags(), vec!["-c".into(), format!("./{name}")]].concat());
        _ = writeln!(script, "{} -O2{arguments} -o build/{number}.o", compiler(source.is_cxx));
        _ = write!(objects, " build/{number}.o");
    }
    let linker = compiler(job.sources.iter().any(|source| source.is_cxx));
    let libraries = quoted(&job.sources[0].linker_flags());
    if job.target != Target::Sst {
        return script + &format!("{linker}{objects}{libraries} -lm -o skeleton\n");
    }
    let wrapped = "--wrap=exit,--wrap=getopt,--wrap=getopt_long,--wrap=rand,--wrap=srand";
    script
        + &format!(
            "cc -O2 -fPIC -c sst/rank.c -o build/rank.o\n\
         {linker} -shared -Wl,-Bsymbolic,{wrapped}{objects} build/rank.o{libraries} -lm -o build/rank.so\n\
         cc -O2 -fPIC -DORIBI_RANK=\"\\\"$PWD/build/rank.so\\\"\" -c sst/loader.c -o build/loader.o\n\
         sst++ -fPIC -c sst/main.cc -o build/main.o\n\
         sst++ -fPIC build/main.o build/loader.o -o skeleton\n"
        )
}

/// `mpicc *.c` does not link the maths library, so the functions that remain find it as they run.
fn math_forwarders(slice: &Slice) -> Option<String> {
    let (program, graph) = (slice.dependences.program, slice.dependences.graph);
    let is_removed = |span| {
        crate::graph::UnitId::enumerate(&graph.units).any(|(id, unit)| {
            unit.span.contains(span)
                && !matches!(unit.form, crate::graph::Form::Cost(_))
                && !slice.keeps(id)
        })
    };
    let mut calls = BTreeSet::new();
    for definition in program.functions.iter().filter_map(|function| function.definition.as_ref()) {
        definition.body.walk(&mut |node| {
            let Kind::Call { callee, .. } = node.kind else { return };
            let (function, name) = (&program[callee], program[callee].name.as_str());
            let is_math = lists(MATH, name)
                || name.strip_suffix(['f', 'l']).is_some_and(|name| lists(MATH, name));
            if is_math
                && function.definition.is_none()
                && !name.starts_with("ldexp")
                && !is_removed(node.span)
            {
                let spell = |ty| match program[ty] {
                    Type::Real { bytes: 4 } => "float",
                    Type::Real { bytes: 8 } => "double",
                    Type::Real { .. } => "long double",
                    Type::Int { bytes: 8, .. } => "long",
                    _ => "int",
                };
                let is_complex = lists(
                    "cabs carg cexp cimag clog conj cpow creal csqrt",
                    name.trim_end_matches(['f', 'l']),
                ) || name == "creal";
                let types: Vec<_> = function.parameters.iter().map(|&ty| spell(ty)).collect();
                calls.extend((!is_complex).then_some((name, spell(function.result), types)));
            }
        });
    }
    let mut text = String::from(include_str!("../../runtime/oribi_math.c"));
    for (name, result, types) in &calls {
        let parameters: Vec<_> =
            types.iter().zip('a'..).map(|(ty, name)| format!("{ty} {name}")).collect();
        let arguments: Vec<_> = ('a'..).take(types.len()).map(String::from).collect();
        _ = writeln!(
            text,
            "FORWARD({result}, {name}, ({}), ({}))",
            parameters.join(", "),
            arguments.join(", ")
        );
    }
    (!calls.is_empty()).then_some(text)
}

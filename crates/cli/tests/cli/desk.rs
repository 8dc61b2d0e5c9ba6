//! `check` with points, `explain` and `plot`.

use crate::{Desk, ROOT};

const MODEL: &str = "!Any
components:
  - !GroupFilter
    groups: 7
  - !AxisAlignedCuboidalDomainFilter
    limits: {x: [0, 3], y: [-.inf, .inf], z: [-.inf, .inf]}
    components: !Include inner.yaml
";

const INNER: &str = "!FunctionMap
map:
  d: if (x > 2) { return 0; } return x - 1;
components: !LuaMap
  returns: [root, ratio]
  function: |
    function twice(a) return 2 * a end
    function f(p)
      local d = twice(p.d)
      if d < 100 then r = math.sqrt(d) end
      return {root = r, ratio = 1 / d}
    end
";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write(
        "m.yaml",
        MODEL.replace("groups: 7", "{groups: 7, components: !Include inner.yaml}"),
    );
    desk.write("inner.yaml", INNER);
    desk
}

#[test]
fn check_finds_ranges_and_trouble() {
    let outcome = desk().run("oribi check m.yaml --grid x=0:5:6,y=0:1:2,z=0");
    let expected = "12 points, 4 without a value
output  minimum             maximum  NaN  infinite
ratio      -0.5                 0.5    0         4
root          0  1.4142135623730951    2         0

`ratio` is infinite at 4 points, with x from 1 to 3, y from 0 to 1, z = 0, group = 0
  the first is x=1,y=0,z=0,group=0

`root` is NaN at 2 points, with x = 0, y from 0 to 1, z = 0, group = 0
  the first is x=0,y=0,z=0,group=0

m.yaml:1:1: error: no component of this `!Any` accepts the point
 1 | !Any
   | ^^^^
note: at 4 points, with x from 4 to 5, y from 0 to 1, z = 0, group = 0
  the first is x=4,y=0,z=0,group=0
";
    assert_eq!((outcome.status, &*outcome.stdout), (Some(1), expected));
}

#[test]
fn check_covers_all_blocks_and_allows_infinity() {
    let desk = desk();
    let report = desk.output("oribi check echo.oribi --grid x=-1:2:200001,y=inf");
    let words = report.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains("a -1 2 0 0 b - - 0 200001"), "{report}");
    assert!(
        desk.output("printf 'x,y\\n1,2\\n' | oribi check echo.oribi --points -")
            .starts_with("1 point\n")
    );
}

#[test]
fn explain_follows_a_model_through_files_and_scripts() {
    let expected = "m at x=0.5,y=0,z=0,group=0
m.yaml:1       !Any
m.yaml:3         !GroupFilter refuses the point
m.yaml:5         !AxisAlignedCuboidalDomainFilter
inner.yaml:1       !FunctionMap
inner.yaml:3         x > 2? no  (0.5 > 2)
inner.yaml:1         gives d = -0.5
inner.yaml:4         !LuaMap
inner.yaml:9           twice(-0.5)
inner.yaml:9           twice returns -1
inner.yaml:9           d = -1
inner.yaml:10          d < 100? yes  (-1 < 100)
inner.yaml:10          math.sqrt(-1) = NaN
inner.yaml:10          r = NaN
inner.yaml:4           gives ratio = -1, root = NaN
result: ratio = -1, root = NaN
note: the first NaN arose at inner.yaml:10: math.sqrt(-1) = NaN
";
    for options in ["", "--isa interp", "--precision f32"] {
        assert_eq!(
            desk().run(&format!("oribi explain m.yaml --at x=0.5,y=0,z=0 {options}")).stdout,
            expected
        );
    }
    let refused = desk().run("oribi explain m.yaml --at x=9,y=0,z=0");
    assert!(refused.stdout.ends_with("!AxisAlignedCuboidalDomainFilter refuses the point\n"));
    assert!(
        refused.status == Some(1) && refused.stderr.contains("m.yaml:1:1: error: no component")
    );
}

#[test]
fn explain_follows_a_source_with_its_params() {
    let desk = desk();
    desk.write(
        "s.oribi",
        "param k = 1; param t[];
        g(a) { return a >= k && a < 9 ? (a - k) / 0 : 1; }
        f(x) {
            double s = t[1];
            for (int i = 0; i < x; i++) s += 1;
            return s + g(x);
        }",
    );
    let explain =
        |x| desk.output(&format!("oribi explain s.oribi --function f --set k=2,t=5,6 --at x={x}"));
    let way = explain(2);
    for line in [
        "s.oribi:4  s = 6",
        "s.oribi:5  s = 8",
        "s.oribi:6  g(2)",
        "a >= k && a < 9? yes  (2 >= 2, 2 < 9)",
    ] {
        assert!(way.contains(line), "{way}");
    }
    assert!(
        way.ends_with("result: f = NaN\nnote: the first NaN arose at s.oribi:2: 0 / 0 = NaN\n"),
        "{way}"
    );
    let long = explain(1000);
    assert!(
        long.lines().count() < 400 && long.contains("more steps") && long.ends_with("f = 1007\n")
    );
}

#[test]
fn plot_draws_profiles_and_slices() {
    let desk = desk();
    let svg = |options: &str| {
        assert_eq!(desk.run(&format!("oribi plot m.yaml {options} -o p.svg")).status, Some(0));
        desk.read("p.svg")
    };
    let (profile, slice) =
        (svg("--grid x=0:5:51,y=0,z=2"), svg("--grid y=0:1:3,x=0:5:51,z=2 --log"));
    for text in ["ratio", "root", "x", "NaN", "no value", "infinite"] {
        assert!([&profile, &slice].iter().all(|svg| svg.contains(&format!(">{text}<"))), "{text}");
    }
    assert!(profile.contains(">m, y = 0, z = 2<") && !profile.contains("<image"));
    assert!(slice.contains(">not positive<") && slice.matches("<image").count() == 4);

    desk.refuses("oribi plot echo.oribi --grid x=0:1:5,y=0 -o p.pdf", 2, ".png and .svg");
    desk.refuses("oribi plot echo.oribi --grid x=0,y=0 -o p.png", 1, "here 0 vary");
    desk.refuses("oribi plot echo.oribi --grid x=1:1:5,y=0 -o p.png", 1, "must differ");
    desk.refuses("oribi plot echo.oribi --grid x=0:1:1e5,y=0:1:1e5 -o p.png", 1, "at most");
    desk.refuses("oribi plot echo.oribi --grid x=0:1:5,y=0 -o none/p.png", 1, "cannot write");
}

#[test]
fn the_picture_in_the_readme_is_what_its_command_draws() {
    let (desk, readme) = (desk(), std::fs::read_to_string(format!("{ROOT}/README.md")).unwrap());
    let command = readme.lines().find_map(|line| line.strip_prefix("$ oribi plot")).unwrap();
    desk.output(&format!("ln -s '{ROOT}/examples'; oribi plot {command}"));
    desk.output(&format!("cmp fault.png '{ROOT}/docs/fault.png'"));
}

//! Random programs, compiled and run by real Lua. `ORIBI_LUA_PROGRAMS` asks for more of them.

use crate::{agree, points, try_compile};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

struct Writer {
    random: SmallRng,
    /// The variables in scope that mostly hold numbers.
    names: Vec<String>,
    in_helper: bool,
    in_loop: bool,
}

impl Writer {
    fn one_of<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.random_range(0..choices.len())]
    }

    /// Fills the holes of a template: `N` a number, `C` a condition, `V` a variable, `T` a table.
    fn fill(&mut self, templates: &[&str], depth: u32) -> String {
        let template = self.one_of(templates);
        let piece = |letter: char| match letter {
            'N' => self.number(depth),
            'C' => self.condition(depth),
            'V' => self.names[self.random.random_range(0..self.names.len())].clone(),
            'T' => self.one_of(&["t", "t", "u", "long", "rows[2]"]).to_owned(),
            other => other.to_string(),
        };
        template.chars().map(piece).collect()
    }

    fn number(&mut self, depth: u32) -> String {
        if depth == 0 || self.random.random_ratio(1, 5) {
            let leaves =
                ["V", "V", "V", "V", "V", "0", "1", "2", "3", "-2", "0.5", "2.0", "3037000500"];
            return format!("({})", self.fill(&leaves, 0));
        }
        let templates = [
            "N + N",
            "N - N",
            "N * N",
            "N / N",
            "N // N",
            "N % N",
            "N ^ 2",
            "- N",
            "N + N",
            "C and N or N",
            "math.max(N, N)",
            "math.min(N, N, N)",
            "math.abs(N)",
            "math.floor(N)",
            "math.sin(N)",
            "T[N] or N",
            "T[1]",
            "#T",
            "(rows[N] or t)[2]",
            "record.field",
            "helper(N, N)",
        ];
        let count = templates.len() - usize::from(self.in_helper);
        format!("({})", self.fill(&templates[..count], depth - 1))
    }

    fn condition(&mut self, depth: u32) -> String {
        let templates = [
            "N < N",
            "N <= N",
            "N > N",
            "N >= N",
            "N == N",
            "N ~= N",
            "x > N",
            "y < N",
            "flag",
            "T[N]",
            "not C",
            "C and C",
            "C or C",
            "t == u",
            "flag == nil",
        ];
        let count = if depth == 0 { 10 } else { templates.len() };
        format!("({})", self.fill(&templates[..count], depth.saturating_sub(1)))
    }

    fn block(&mut self, depth: u32) -> String {
        let outer = self.names.len();
        let mut text: String =
            (0..self.random.random_range(1..4)).map(|_| self.statement(depth)).collect();
        text += &match self.random.random_range(0..8) {
            0 | 1 if self.in_loop => "break\n".to_owned(),
            2 if self.in_helper => self.fill(&["return N\n", "return N, N\n"], 1),
            2 => self.fill(&["return { v = N }\n"], 1),
            _ => String::new(),
        };
        self.names.truncate(outer);
        text
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.random.random_range(if depth == 0 { 0..4 } else { 0..9 }) {
            0 => {
                let (value, name) = (self.number(2), format!("l{}", self.names.len()));
                self.names.push(name.clone());
                format!("local {name} = {value}\n")
            }
            1..4 => {
                let templates = [
                    "V = N\n",
                    "V = N\n",
                    "a = a + N\n",
                    "a, b = N, a\n",
                    "flag = C\n",
                    "flag = C and 1 or nil\n",
                    "record.field = N\n",
                    "t[2] = N\n",
                    "t = T\n",
                    "u = { N, 4, N }\n",
                    "b = T[N] or b\n",
                    "u = rows[N] or u\n",
                ];
                self.fill(&templates, 2)
            }
            4..7 => {
                let mut text = format!("if {} then\n{}", self.condition(2), self.block(depth - 1));
                for head in ["elseif C then\n", "else\n"] {
                    if self.random.random() {
                        text += &(self.fill(&[head], 1) + &self.block(depth - 1));
                    }
                }
                text + "end\n"
            }
            _ => {
                let heads = [
                    "for i = 1, 3 do\n",
                    "for i = 40, 1, -1 do\n",
                    "for i = 1, math.min(6, N) do\n",
                    "for i = 0, 1, 0.25 do\n",
                    "for i in pairs(T) do\n",
                    "for _, i in ipairs(T) do\n",
                    "local n = 0 while n < 4 and C do n = n + 1 local i = n\n",
                ];
                let (head, outer) =
                    (self.fill(&heads, 1), std::mem::replace(&mut self.in_loop, true));
                self.names.push("i".to_owned());
                let body = self.block(depth - 1);
                self.names.pop();
                self.in_loop = outer;
                format!("{head}{body}end\n")
            }
        }
    }
}

fn program(seed: u64) -> String {
    let names = ["a", "b", "x", "y"].map(str::to_owned).into();
    let mut writer =
        Writer { random: SmallRng::seed_from_u64(seed), names, in_helper: true, in_loop: false };
    let helper = writer.block(1);
    writer.in_helper = false;
    let body = [writer.block(3), writer.block(2)].join("end do\n");
    let long: Vec<_> = (0..35).map(|i| format!("{}", f64::from(i) / 2.0 - 3.0)).collect();
    format!(
        "function f(p)
        local x, y, a = p.x, p.y, 1
        b, flag, t, u = 0.25, false, {{ 3, 1.5, -1 }}, {{ y, 2 }}
        local long, rows, record = {{ {} }}, {{ {{ 1, 2 }}, {{ 0.5, x, 7 }} }}, {{ field = 2 }}
        local function helper(x, y) do\n{helper}end return x - y end
        do\n{body}end
        return {{ v = a + b / 3 + x + record.field + t[2] + (flag and 5 or 0) }} end",
        long.join(", ")
    )
}

#[test]
fn random_programs_agree_with_real_lua() {
    let programs = std::env::var("ORIBI_LUA_PROGRAMS").map_or(300, |count| count.parse().unwrap());
    let points: Vec<_> = points().into_iter().step_by(7).collect();
    let (mut compiled, mut succeeded) = (0, 0);
    for text in (0..programs).map(program) {
        let map = try_compile(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        if !map.is_interpreted {
            compiled += 1;
            succeeded += agree(&map, &text, &points);
        }
    }
    println!("{compiled} of {programs} compiled, and {succeeded} points had a value");
    assert!(compiled * 10 > programs as usize * 7 && succeeded * 10 > compiled * points.len() * 7);
}

use crate::{chunk, compiled, try_compile};
use oribi_lua::{MAX_NESTING, MAX_OPERATORS, MAX_SOURCE_BYTES};

fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn nesting_is_bounded() {
    on_a_small_stack(|| {
        let nests =
            [("(", ")"), ("math.abs(", ")"), ("({", "})[1]"), ("(function() return ", " end)()")];
        for (open, close) in nests {
            let nest = |depth| {
                chunk(&format!("return {{ v = {}x{} }}", open.repeat(depth), close.repeat(depth)))
            };
            assert_eq!(try_compile(&nest(30)).unwrap().at(2.0, 0.0), Ok(2.0));
            assert!(try_compile(&nest(10_000)).err().unwrap().contains("nest more than"));
        }
        let depth = MAX_NESTING - 2;
        let body = format!(
            "{} return {{ v = 1 }} {}",
            "if x > 0 then ".repeat(depth),
            "end ".repeat(depth)
        );
        assert_eq!(compiled(&chunk(&body)).at(1.0, 0.0), Ok(1.0));
        let body = format!("return {{ v = {}x{} }}", "math.abs(".repeat(depth), ")".repeat(depth));
        assert_eq!(compiled(&chunk(&body)).at(1.0, 0.0), Ok(1.0));
    });
}

#[test]
fn chains_are_bounded() {
    on_a_small_stack(|| {
        for link in ["0 + ", "- - ", "1 ^ ", "nil or "] {
            let chain = |length| chunk(&format!("return {{ v = {}x }}", link.repeat(length)));
            let longest = MAX_OPERATORS / link.matches('-').count().max(1);
            assert_eq!(compiled(&chain(longest)).at(1.0, 0.0), Ok(1.0));
            assert!(try_compile(&chain(longest + 1)).err().unwrap().contains("operators"));
        }
        let path = chunk(&format!("p.p = p return {{ v = p{}.x }}", ".p".repeat(20_000)));
        assert_eq!(try_compile(&path).unwrap().at(4.0, 0.0), Ok(4.0));
    });
}

#[test]
fn work_is_bounded() {
    assert!(try_compile(&" ".repeat(MAX_SOURCE_BYTES + 1)).err().unwrap().contains("larger than"));
    let doubling =
        "local function g(n) return n == 0 and 1 or g(n - 1) + g(n - 1) end return { v = g(19) }";
    let map = try_compile(&chunk(doubling)).unwrap();
    assert!(map.notes[0].contains("so much code"));
    assert_eq!(map.at(0.0, 0.0), Ok(524_288.0));
    let endless = compiled(&chunk("while x > 0 do y = y + 1 end return { v = y }"));
    assert_eq!(endless.at(1.0, 0.0).unwrap_err(), "while: the loop has passed the iteration limit");
}

#[test]
fn a_syntax_error_has_its_line() {
    let error = try_compile("function f(p)\n  a = 1\n  b = = 2\nend").err().unwrap();
    assert_eq!(error, "b = = 2: in Lua: unexpected symbol near '='");
}

#[test]
fn a_backtick_is_an_error_outside_strings_and_comments() {
    let error = try_compile("function f(p)\n  a = 'é' #~ `left`\nend").err().unwrap();
    assert_eq!(error, "`: in Lua: unexpected symbol near '`'");
    assert_eq!(
        compiled(&chunk("--[[ `a` ]] return { v = '`' == '$' and 1 or 2 }")).at(0.0, 0.0),
        Ok(2.0)
    );
}

#[test]
fn no_damaged_chunk_panics() {
    let text = chunk(
        "local t = { 1, 2.5e0, [3] = 'é\\n' } --[[ c ]] for i, v in ipairs(t) do if #t > x then break end end return { v = -t[2] ^ y }",
    );
    for (at, removed) in text.char_indices() {
        _ = try_compile(&text[..at]);
        _ = try_compile(&format!("{}{}", &text[..at], &text[at + removed.len_utf8()..]));
    }
    assert_eq!(compiled(&text).at(0.0, 1.0), Ok(-2.5));
}

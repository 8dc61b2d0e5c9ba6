// impalajit::Compiler, in C++98.
#include <impalajit/types.hh>
static dasm_gen_func declared_by_its_own_header;

#include <impalajit.hh>

#include "../check.h"

#include <math.h>
#include <pthread.h>
#include <unistd.h>

using impalajit::Compiler;

static std::vector<std::string> texts(const char *first, const char *second = NULL) {
    std::vector<std::string> all(1, first);
    if (second) all.push_back(second);
    return all;
}

static dasm_gen_func compile(const char *text) {
    Compiler compiler = texts(text);
    compiler.compile();
    return compiler.getFunction("f");
}

static dasm_gen_func from_config(const char *config, const char *name) {
    WRITE_FILE("list.conf", config);
    Compiler compiler("list.conf");
    compiler.compile();
    return compiler.getFunction(name);
}

/// What standard error receives while this lives.
struct Printed {
    Printed() : file(tmpfile()), saved(dup(2)) { dup2(fileno(file), 2); }

    std::string text() {
        char buffer[4096];
        dup2(saved, 2);
        rewind(file);
        return std::string(buffer, fread(buffer, 1, sizeof buffer, file));
    }

    FILE *file;
    int saved;
};

static void pointers_outlive_the_compiler() {
    Compiler compiler(texts("f(x, y) { return x - y; }", "g() { return 7; }"));
    THROWS(compiler.getFunction("f"), "Function \"f\" not found");
    compiler.compile(impalajit::Options());
    declared_by_its_own_header = compiler.getFunction("f");
    compiler.compile();
    compiler.close();
    compiler.close();
    Compiler copy = compiler;
    compiler = Compiler(texts("f(x) { return 0; }"));
    CHECK(copy.getFunction("f") == declared_by_its_own_header);
    CHECK(copy.getParameterCount("f") == 2 && copy.getParameterCount("g") == 0);
    CHECK(copy.getFunction("g")(1.0, 2.0) == 7);
}

static void keeps_impalas_meaning_without_its_defects() {
    CHECK(compile("f(a b) { return a / b; // easi appends the brace }")(1.0, 2.0) == 0.5);
    CHECK(compile("f(a,b,c) { if (a>0 || b>0 || c>0) { return 1; } return 0; }")(0.0, 0.0, 1.0) == 1);
    dasm_gen_func ten = compile("f(a,b,c,d,e,f,g,h,i,j) { return a + 10 * h + 100 * i + 1000 * j; }");
    CHECK(ten(1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0, 3.0, 4.0) == 4321);
}

static int differences_from_libm() {
    dasm_gen_func f = compile("f(x) { return tanh(x) + pow(x, 1.7) * erfc(x); }");
    int differences = 0;
    for (double x = 0.01; x < 3; x += 0.01) {
        const volatile double product = pow(x, 1.7) * erfc(x);
        differences += f(x) != tanh(x) + product;
    }
    return differences;
}

static void uses_libm_unless_told_otherwise() {
    CHECK(differences_from_libm() == 0);
    setenv("ORIBI_OPTIONS", "isa=interp", 1);
    CHECK(differences_from_libm() == 0);
    setenv("ORIBI_OPTIONS", "math=strict", 1);
    CHECK(differences_from_libm() > 0);
    setenv("ORIBI_OPTIONS", "math=quick", 1);
    THROWS(differences_from_libm(), "ORIBI_OPTIONS");
    unsetenv("ORIBI_OPTIONS");
}

static void reads_configuration_files() {
    WRITE_FILE("one.impala", "one(x) {\r\n  return x + 1;\r\n}\r\n");
    WRITE_FILE("number two.txt", "two(x) { return x + 2; }");
    WRITE_FILE("empty.impala", "");
    CHECK(from_config("one.impala;number two.txt;\r\n", "two")(1.0) == 3);
    CHECK(from_config("\xef\xbb\xbfone.impala;\n number two.txt ;;\n", "one")(1.0) == 2);
    CHECK(from_config("one.impala;number two.txt\n", "two")(1.0) == 3);
    Printed remark;
    CHECK(from_config("one.impala; that is all", "one")(1.0) == 2);
    CHECK(remark.text().find("list.conf: `that is all` is ignored") != std::string::npos);

    THROWS(from_config("", "one"), "Function \"one\" not found");
    THROWS(from_config("one.impala;three.impala;", "one"), "list.conf: cannot read three.impala");
    THROWS(from_config("one.impala\nnumber two.txt;", "one"), "each path must end with `;`");
    THROWS(from_config("empty.impala;", "one"), "empty.impala:1:1");
    THROWS(Compiler("missing.conf"), "Bad configuration file\ncannot read missing.conf");

    WRITE_FILE("gone.impala", "gone() { return 5; }");
    WRITE_FILE("list.conf", "gone.impala;");
    Compiler reads_at_once("list.conf");
    CHECK(remove("gone.impala") == 0);
    reads_at_once.compile();
    CHECK(reads_at_once.getFunction("gone")() == 5);
}

static void finds_the_configuration_in_the_environment() {
    WRITE_FILE("one.conf", "one.impala;");
    WRITE_FILE("two.conf", "number two.txt;");
    unsetenv(ENV_VARIABLE_NAME);
    unsetenv("IMPALAJIT_CONFIG_PATH");
    THROWS(Compiler(), "Please specify env variable IMPALA_FILE");
    setenv("IMPALAJIT_CONFIG_PATH", "two.conf", 1);
    Compiler second;
    second.compile();
    CHECK(second.getFunction("two")(0.0) == 2);

    // A handle from the C functions is an object of the class.
    setenv(ENV_VARIABLE_NAME, "one.conf", 1);
    impalajit_compiler *first = impalajit_compiler_create();
    first->compile();
    CHECK(first->getFunction("one")(0.0) == 1);
    CHECK(impalajit_compiler_get_parameter_count(&second, "two") == 1);
}

static void errors_carry_the_diagnostic() {
    Compiler compiler(texts("good() { return 1; }", "bad(x) { return q; }"));
    THROWS(compiler.compile(), "Variable q not initialized!\n");
    THROWS(compiler.compile(), "<definition>:1:17");
    CHECK(compiler.getFunction("good")() == 1);
    THROWS(compiler.getParameterCount("bad"), "Function \"bad\" not found");
    THROWS(compile("f(x) { return x +; }"), "f(x) { return x +; }");
    THROWS(compile("f(x) { return g(x); }"), "`g` is not a known function");
    THROWS(compile("f(x) -> (a, b) { a = x; b = x; }"), "2 outputs");

    impalajit::Options floats;
    floats.isDoublePrecision = false;
    THROWS(compiler.compile(floats), "isDoublePrecision");
}

static void warns_once_and_on_the_first_rank() {
    Printed twice;
    Compiler compiler(texts("f() { return 1; }", "f() { return 2; }"));
    compiler.compile();
    CHECK(twice.text().find("defines `f` again") != std::string::npos && compiler.getFunction("f")() == 1);

    const char *ranks[] = {"3", "0", "0"};
    for (int i = 0; i < 3; i++) {
        setenv("OMPI_COMM_WORLD_RANK", ranks[i], 1);
        Printed printed;
        CHECK(compile("f() { return 0.081.0; }")() == 0.081);
        CHECK(printed.text().empty() == (i != 1));
    }
}

static void *compile_and_call(void *) {
    for (double x = 0; x < 50; x++)
        CHECK(compile("f(x) { return 2 * x; }")(x) == declared_by_its_own_header(x, -x));
    return NULL;
}

static void serves_many_threads() {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) CHECK(pthread_create(&threads[i], NULL, compile_and_call, NULL) == 0);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}

int main() {
    pointers_outlive_the_compiler();
    keeps_impalas_meaning_without_its_defects();
    uses_libm_unless_told_otherwise();
    reads_configuration_files();
    finds_the_configuration_in_the_environment();
    errors_carry_the_diagnostic();
    warns_once_and_on_the_first_rank();
    serves_many_threads();
}

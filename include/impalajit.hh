/* Oribi's drop-in for ImpalaJIT, in C89 and C++98. See docs/impalajit.md.
 *
 * Function pointers are valid until the process ends. The C++ methods throw std::runtime_error;
 * the C functions print the error and end the process. */
#ifndef ORIBI_IMPALAJIT_HH
#define ORIBI_IMPALAJIT_HH

#include "impalajit/types.hh"

#include <stddef.h>

#define ENV_VARIABLE_NAME "IMPALA_FILE"

#ifdef __cplusplus
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

extern "C" {
#endif

/* Internal: what the class and the C functions are made of. The class is all in this header, so that
 * the library needs no C++ run time. Failure is NULL or a status other than 0. */
struct oribi_impalajit;
struct oribi_impalajit *oribi_impalajit_new(void);
struct oribi_impalajit *oribi_impalajit_copy(const struct oribi_impalajit *);
void oribi_impalajit_free(struct oribi_impalajit *);
int oribi_impalajit_add_config(struct oribi_impalajit *, const char *path);
int oribi_impalajit_add_default_config(struct oribi_impalajit *);
int oribi_impalajit_add_text(struct oribi_impalajit *, const char *text, size_t length);
int oribi_impalajit_compile(struct oribi_impalajit *);
dasm_gen_func oribi_impalajit_find(const struct oribi_impalajit *, const char *name, unsigned int *parameters);
const char *oribi_impalajit_error(void);

#ifdef __cplusplus
}

namespace impalajit {

/* The options of ImpalaJIT's LLVM variant. Only isDoublePrecision matters, and it must stay true. */
struct Options {
    Options() : debug(false), printAST(false), printIR(false), isDoublePrecision(true), weakLinkage(false) {}

    bool debug, printAST, printIR, isDoublePrecision, weakLinkage;
};

class Compiler {
public:
    /* Reads the sources that the configuration file named by IMPALA_FILE lists. */
    Compiler() { check(oribi_impalajit_add_default_config(state.pointer) == 0); }

    /* Reads the sources that a configuration file lists, each ended by a semicolon. */
    Compiler(std::string config_path) {
        check(oribi_impalajit_add_config(state.pointer, config_path.c_str()) == 0);
    }

    /* Takes the texts of the functions themselves. */
    Compiler(std::vector<std::string> definitions) {
        for (size_t i = 0; i < definitions.size(); i++)
            check(oribi_impalajit_add_text(state.pointer, definitions[i].data(), definitions[i].size()) == 0);
    }

    /* Compiles what is not compiled yet. If a definition fails, those before it are available. */
    void compile(Options options = Options()) {
        if (!options.isDoublePrecision)
            throw std::runtime_error("isDoublePrecision must be true: compiled functions take and return doubles");
        check(oribi_impalajit_compile(state.pointer) == 0);
    }

    dasm_gen_func getFunction(std::string name) const {
        unsigned int parameters;
        return find(name, parameters);
    }

    unsigned int getParameterCount(std::string name) const {
        unsigned int parameters;
        find(name, parameters);
        return parameters;
    }

    /* Does nothing: pointers and look-ups outlive it. */
    void close() {}

private:
    struct State {
        State() : pointer(oribi_impalajit_new()) {}
        State(const State &other) : pointer(oribi_impalajit_copy(other.pointer)) {}
        ~State() { oribi_impalajit_free(pointer); }

        State &operator=(const State &other) {
            oribi_impalajit *copy = oribi_impalajit_copy(other.pointer);
            oribi_impalajit_free(pointer);
            pointer = copy;
            return *this;
        }

        oribi_impalajit *pointer;
    };

    static void check(bool succeeded) {
        if (!succeeded) throw std::runtime_error(oribi_impalajit_error());
    }

    dasm_gen_func find(const std::string &name, unsigned int &parameters) const {
        dasm_gen_func function = oribi_impalajit_find(state.pointer, name.c_str(), &parameters);
        check(function != NULL);
        return function;
    }

    /* This one pointer is also the layout of a handle from the C functions. */
    State state;
};

} /* namespace impalajit */

typedef impalajit::Compiler impalajit_compiler;

extern "C" {
#else
typedef struct impalajit_compiler impalajit_compiler;
#endif

impalajit_compiler *impalajit_compiler_create(void);
impalajit_compiler *impalajit_compiler_create_with_config(const char *config_path);
/* The list ends with NULL. */
impalajit_compiler *impalajit_compiler_create_with_function_definitions(char **definitions);
void impalajit_compiler_compile(impalajit_compiler *handle);
dasm_gen_func impalajit_compiler_get_function(impalajit_compiler *handle, const char *name);
unsigned int impalajit_compiler_get_parameter_count(impalajit_compiler *handle, const char *name);
void impalajit_compiler_close(impalajit_compiler *handle);

#ifdef __cplusplus
}
#endif

#endif

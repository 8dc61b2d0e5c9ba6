/* What the C and C++ tests share. */
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                    \
    do {                                                                    \
        if (!(condition)) {                                                 \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
            exit(2);                                                        \
        }                                                                   \
    } while (0)

/* The expression throws a std::runtime_error whose message holds the text. */
#define THROWS(expression, text)                                                               \
    do {                                                                                       \
        std::string message = "nothing was thrown";                                            \
        try {                                                                                  \
            expression;                                                                        \
        } catch (const std::runtime_error &error) {                                            \
            message = error.what();                                                            \
        }                                                                                      \
        if (message.find(text) == std::string::npos) fprintf(stderr, "%s\n", message.c_str()); \
        CHECK(message.find(text) != std::string::npos);                                        \
    } while (0)

#define WRITE_FILE(path, text)                                    \
    do {                                                          \
        FILE *file = fopen(path, "w");                            \
        CHECK(file && fputs(text, file) >= 0 && !fclose(file));   \
    } while (0)

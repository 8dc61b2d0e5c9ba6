// Part of Oribi's drop-in for easi.
#ifndef ORIBI_EASI_YAML_PARSER_H
#define ORIBI_EASI_YAML_PARSER_H

#include "Component.h"

// Clients count on easi's headers to bring these.
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>
#include <sstream>

namespace easi {

// Only declared, since SeisSol defines a class of this name when it is built without ASAGI.
class AsagiReader;

class YAMLParser {
public:
    // The inputs are named by consecutive letters.
    YAMLParser(unsigned inputs, AsagiReader * = nullptr, char first_letter = 'x') {
        for (unsigned i = 0; i < inputs; i++) inputs_.emplace(1, first_letter++);
    }

    YAMLParser(const std::set<std::string> &inputs, AsagiReader * = nullptr) : inputs_(inputs) {}
    virtual ~YAMLParser() = default;

    // The caller deletes the model, which needs neither the parser nor its reader.
    Component *parse(const std::string &path) const { return new Component(path.c_str(), nullptr, inputs_); }

private:
    std::set<std::string> inputs_;
};

} // namespace easi

#endif

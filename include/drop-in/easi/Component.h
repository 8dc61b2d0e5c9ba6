// Part of Oribi's drop-in for easi.
#ifndef ORIBI_EASI_COMPONENT_H
#define ORIBI_EASI_COMPONENT_H

#include "Query.h"
#include "ResultAdapter.h"

#include <stdexcept>

// Not for clients. A list of names has a zero byte after each.
extern "C" {
struct oribi_easi_model;
oribi_easi_model *oribi_easi_load(const char *path, const char *text, const char *inputs, size_t bytes);
void oribi_easi_free(oribi_easi_model *);
const char *oribi_easi_supplied(const oribi_easi_model *, size_t index);
int oribi_easi_evaluate(const oribi_easi_model *, size_t points, size_t inputs, const double *x,
                        const int *groups, const char *names, size_t bytes, const oribi_output *outputs,
                        size_t output_count);
}

namespace easi {

// A whole model. Any number of threads may use it at once. Failures throw std::runtime_error.
class Component {
public:
    Component(const Component &) = delete;
    Component &operator=(const Component &) = delete;
    virtual ~Component() { oribi_easi_free(model_); }

    // The first call with a set of names compiles a kernel for them.
    void evaluate(const Query &query, const ResultAdapter &result) const {
        if (query.group.size() != query.numPoints()) {
            throw std::runtime_error("the query does not have one group for each point");
        }
        if (oribi_easi_evaluate(model_, query.numPoints(), query.dimDomain(), query.x.data(),
                                query.group.data(), result.names_.data(), result.names_.size(),
                                result.outputs_.data(), result.outputs_.size()) != 0) {
            throw std::runtime_error(oribi_error());
        }
    }

    std::set<std::string> suppliedParameters() const {
        std::set<std::string> names;
        for (size_t i = 0; const char *name = oribi_easi_supplied(model_, i); i++) {
            names.emplace_hint(names.end(), name);
        }
        return names;
    }

private:
    friend class YAMLParser;
    friend struct STRESS_STR_DIP_SLIP_AM;

    // Without a text, the file is read.
    Component(const char *path, const char *text, const std::set<std::string> &inputs) {
        std::string names;
        for (const std::string &name : inputs) names += name + '\0';
        model_ = oribi_easi_load(path, text, names.data(), names.size());
        if (!model_) throw std::runtime_error(oribi_error());
    }

    oribi_easi_model *model_;
};

} // namespace easi

#endif

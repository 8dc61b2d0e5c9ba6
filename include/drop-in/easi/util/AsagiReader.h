// Part of Oribi's drop-in for easi.
#ifndef ORIBI_EASI_ASAGI_READER_H
#define ORIBI_EASI_ASAGI_READER_H

#if __has_include(<asagi.h>)
#include <asagi.h>
#else
namespace asagi {
class Grid;
}
#endif

namespace easi {

// For clients to derive from. Oribi reads grids itself, and never calls a reader.
class AsagiReader {
public:
    virtual ~AsagiReader() = default;
    virtual asagi::Grid *open(const char * /* file */, const char * /* variable */) { return nullptr; }
    virtual unsigned numberOfThreads() const { return 1; }
};

} // namespace easi

#endif

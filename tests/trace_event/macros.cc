// The same as C++, with what only C++ can pass.
#include "every_macro.h"

#include <string>

namespace {

constexpr char category[] = "cxx";
constexpr const char *constant_name = "constant";

template <class Value> void trace(const Value &value) {
    TRACE_EVENT1(category, constant_name, "value", value);
}

} // namespace

int main() {
    use_every_macro();
    trace(7);
    trace(std::string("text"));
    [] {
        TRACE_EVENT(category, (std::string(40, 'n') + "ame").c_str(), "value",
                    std::string(40, 'v'));
    }();
    return 0;
}

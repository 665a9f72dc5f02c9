// A floor for reading Chrome JSON: simdjson visits each event and adds up the durations. It pairs,
// nests and names nothing, and holds the whole file in memory.
#include <simdjson.h>

#include <cstdio>

static double add_durations(const char *path) {
    simdjson::padded_string text = simdjson::padded_string::load(path);
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document document = parser.iterate(text);
    double total = 0;
    for (simdjson::ondemand::object event : document["traceEvents"]) {
        double duration = 0;
        if (event["dur"].get(duration) == simdjson::SUCCESS) {
            total += duration;
        }
    }
    return total;
}

int main(int argc, char **argv) {
    try {
        std::printf("total_us %.0f\n", add_durations(argc > 1 ? argv[1] : ""));
        return 0;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "bench_simdjson: %s\n", error.what());
        return 1;
    }
}
